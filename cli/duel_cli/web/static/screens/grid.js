// The league's grid of who beats whom. It is one stop for the Tab key, and the arrows move in it.

import { $, all, element, fill, language, words } from "../dom.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Grid {
  #root;
  #onOpen;
  #data;
  #order = "rank";
  #against; // The id of the column by which the rows are sorted, if any.

  /** `onOpen` is called with the ids of a cell's row and column. */
  constructor(root, onOpen) {
    this.#root = root;
    this.#onOpen = onOpen;
    root.addEventListener("keydown", moveFocus);
  }

  /**
   * @param data.ranked The heroes' ids, best first.
   * @param data.scores The score of each against each other, by their ids.
   * @param data.names Their names by id, in the table's order.
   */
  show(data) {
    this.#data = data;
    if (!data.ranked.includes(this.#against)) this.#against = undefined;
    this.#draw();
  }

  /** By "rank", by "name", or as in the "table". */
  sort(order) {
    this.#order = order;
    this.#against = undefined;
    if (this.#data) this.#draw();
  }

  #draw() {
    const { ranked, scores, names } = this.#data;
    const columns = {
      rank: ranked,
      name: ranked.toSorted((one, other) => names[one].localeCompare(names[other], language)),
      table: Object.keys(names),
    }[this.#order];
    const scoreOf = (id) => scores[id][this.#against] ?? -1;
    const rows = columns.toSorted((one, other) => scoreOf(other) - scoreOf(one));

    const header = element("tr", {}, element("td"), ...columns.map((id) => this.#heading(id)));
    const lines = rows.map((row) => {
      const name = element(
        "th",
        { scope: "row", title: names[row] },
        element("span", {}, names[row]),
      );
      return element("tr", {}, name, ...columns.map((column) => this.#cell(row, column)));
    });
    this.#root.replaceChildren(element("table", { className: "map" }, header, ...lines));
    $("td button", this.#root).tabIndex = 0;
  }

  #heading(id) {
    const name = this.#data.names[id];
    const button = gridButton(name, fill(words.sortBy, { name }), () => {
      const place = button.parentElement.cellIndex;
      this.#against = this.#against === id ? undefined : id;
      this.#draw();
      focusOn($("button", $("tr", this.#root).cells[place]));
    });
    const ariaSort = id === this.#against ? "descending" : null;
    return element("th", { className: "up", scope: "col", ariaSort }, button);
  }

  #cell(row, column) {
    const { scores, names } = this.#data;
    const score = scores[row][column];
    if (score === null) return element("td");
    // Halves round away from 50, so that the two cells of a pair add up to 100.
    const wins = 50 + Math.sign(score - 0.5) * Math.round(100 * Math.abs(score - 0.5));
    const title = fill(words.meeting, { row: names[row], column: names[column], wins });
    const button = gridButton(wins, title, () => this.#onOpen(row, column));
    const cell = element("td", { className: score < 0.5 ? "loses" : "wins" }, button);
    cell.style.setProperty("--lead", `${200 * Math.abs(score - 0.5)}%`);
    return cell;
  }
}

function gridButton(text, title, onclick) {
  const properties = { type: "button", tabIndex: -1, title, ariaLabel: title, onclick };
  return element("button", properties, element("span", {}, text));
}

function focusOn(button) {
  for (const each of all("[tabindex='0']", button.closest("table"))) each.tabIndex = -1;
  button.tabIndex = 0;
  button.focus();
}

function moveFocus(event) {
  const cell = event.target.closest("td, th");
  if (!cell || !ARROWS[event.key]) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  const buttonAt = (steps) => {
    const row = cell.closest("table").rows[cell.parentElement.rowIndex + steps * down];
    return row?.cells[cell.cellIndex + steps * across]?.querySelector("button");
  };
  const next = buttonAt(1) ?? buttonAt(2); // Over the diagonal.
  if (next) focusOn(next);
}
