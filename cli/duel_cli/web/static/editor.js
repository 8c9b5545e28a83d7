// Cells that edit a row in place, with a line under them for each of its faults.

import { $, all, clone, element, fill, settings, words } from "./dom.js";
import { newId, removeRow, same, setCells } from "./logic/tables.js";
import { fieldLabel, rowName } from "./names.js";
import { capitalised } from "./notes.js";
import { session, shown, store } from "./state.js";
import { tell } from "./undo.js";

const LONG_STEP = 10;
const STEP_KEYS = { ArrowUp: 1, ArrowDown: -1 };
const BROWSING = /^(Arrow.*|Page.*|Home|End|\p{L})$/u;

const powersOf = (cells) => (cells.powers ?? "").split(", ").filter(Boolean);

export class Editor {
  #inputs;
  #write;
  #cells = {};
  #faults = {};

  /** `write` takes the cells that have changed, and `{ isTyping }`. */
  constructor(root, id, write) {
    this.root = root;
    root.dataset.row = id;
    this.#inputs = all("[data-field]", root);
    this.#write = write;
    for (const input of this.#inputs) {
      if (input.dataset.field === "powers") this.#listenToPowers($("select", input));
      else this.#listen(input);
    }
  }

  /**
   * @param cells As they are stored.
   * @param options.display Gives them as they are shown.
   * @param options.before Cells that differ from these stand out.
   */
  show(cells, { display = (own) => own, before = cells } = {}) {
    this.#cells = cells;
    const displayed = display(cells);
    for (const input of this.#inputs) {
      const { field } = input.dataset;
      const text = displayed[field] ?? "";
      const isBeingTyped = input === document.activeElement && input.value === cells[field];
      if (field === "powers") this.#showPowers(input);
      else if (input.matches("fieldset")) showChoice(input, text);
      else if (input.value !== text && !isBeingTyped) input.value = text;
      if (input.selectedIndex < 0) input.selectedIndex = 0;
      input.classList.toggle("changed", (cells[field] ?? "") !== (before[field] ?? ""));
    }
  }

  /** `faults` are by row, and then by field. */
  mark(faults) {
    const own = faults[this.root.dataset.row] ?? {};
    if (same(own, this.#faults)) return;
    this.#faults = own;
    const lines = [];
    for (const input of this.#inputs) {
      const { field } = input.dataset;
      input.ariaInvalid = own[field] ? "true" : null;
      input.removeAttribute("aria-describedby");
      if (!own[field]) continue;
      const label = fieldLabel(field);
      const text = label ? fill(words.faultIn, { field: label, fault: own[field] }) : own[field];
      const line = element("small", { className: "mistake", id: newId() });
      line.textContent = label ? text[0].toUpperCase() + text.slice(1) : capitalised(text);
      input.setAttribute("aria-describedby", line.id);
      input.closest("details")?.setAttribute("open", "");
      lines.push(line);
    }
    $(".mistakes", this.root).replaceChildren(...lines);
  }

  #set(field, text, { isTyping = false } = {}) {
    this.#cells = { ...this.#cells, [field]: text };
    this.#write({ [field]: text.toWellFormed() }, { isTyping });
  }

  #listen(input) {
    const { field } = input.dataset;
    const isTyping = input.matches("input, textarea");
    input.addEventListener(isTyping ? "input" : "change", ({ target }) =>
      this.#set(field, target.value, { isTyping }),
    );
    if (input.inputMode !== "numeric") return;
    const step = (by) => {
      if (!/^\d{1,15}$/.test(input.value)) return;
      input.value = Math.max(0, Number(input.value) + by);
      this.#set(field, input.value, { isTyping: true });
    };
    input.addEventListener("keydown", (event) => {
      if (!STEP_KEYS[event.key]) return;
      event.preventDefault();
      step(STEP_KEYS[event.key] * (event.shiftKey ? LONG_STEP : 1));
    });
    for (const button of all("[data-step]", input.parentElement)) {
      button.onclick = () => step(Number(button.dataset.step));
    }
  }

  #listenToPowers(adder) {
    adder.addEventListener("keydown", (event) => {
      // On a closed list, these keys would pick a power, and so add it.
      if (!adder.showPicker || event.ctrlKey || event.metaKey || !BROWSING.test(event.key)) return;
      event.preventDefault();
      adder.showPicker();
    });
    adder.addEventListener("change", () => {
      if (adder.value) this.#set("powers", [...powersOf(this.#cells), adder.value].join(", "));
      adder.value = "";
    });
  }

  #showPowers(box) {
    const held = powersOf(this.#cells);
    if (box.dataset.shown === String(held)) return;
    box.dataset.shown = String(held);
    const adder = $("select", box);
    const chips = held.map((key, place) => {
      const [name, title] = Object.hasOwn(settings.powers, key) ? settings.powers[key] : [key, ""];
      const chip = element("button", { type: "button", className: "chip", title }, name);
      chip.ariaLabel = fill(words.remove, { name });
      chip.onclick = () => {
        this.#set("powers", held.toSpliced(place, 1).join(", "));
        adder.focus();
      };
      return chip;
    });
    for (const old of all("button", box)) old.remove();
    box.prepend(...chips);
    for (const option of adder.options) {
      option.disabled = held.includes(option.value);
      option.hidden = option.disabled;
    }
  }
}

/** An editor for a row of the tables. */
export function rowEditor(root, table, id) {
  return new Editor(root, id, (cells, how) => session.edit([setCells(table, id, cells)], how));
}

/** An editor for each row of a table, in the table's order, from a template. */
export class Editors {
  editors = new Map();

  constructor(root, table, template) {
    Object.assign(this, { root, table, template });
  }

  show(faults) {
    for (const [id, editor] of this.editors) {
      if (store.cells(this.table, id)) continue;
      editor.root.remove();
      this.editors.delete(id);
    }
    store.rows(this.table).forEach(({ id, cells }, place) => {
      const editor = this.editors.get(id) ?? this.#add(id);
      const occupant = this.root.children[place] ?? null;
      if (occupant !== editor.root) this.root.insertBefore(editor.root, occupant);
      editor.show(cells, { display: this.table === "heroes" ? shown : undefined });
      editor.mark(faults);
      const name = rowName(id, cells);
      editor.root.ariaLabel = name;
      $("[data-remove]", editor.root).ariaLabel = fill(words.remove, { name });
    });
  }

  #add(id) {
    const editor = rowEditor(clone(this.template), this.table, id);
    $("[data-remove]", editor.root).onclick = () => {
      $("input, select", editor.root.nextElementSibling ?? this.root)?.focus();
      tell(session.edit([removeRow(this.table, id)]));
    };
    this.editors.set(id, editor);
    return editor;
  }
}

function showChoice(group, value) {
  for (const radio of all("input", group)) radio.checked = radio.value === value;
}
