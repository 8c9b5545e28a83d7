// The League screen.

import { $, all, element, fill, isNarrow, same, words } from "./dom.js";
import * as pair from "./pair.js";
import { Panel } from "./panel.js";
import * as store from "./store.js";

const [written, best, balance] = ["tournament", "best_chains", "balance"].map((id) => {
  const onFaults = (faults) => Object.keys(faults).length && panel.note([words.mendHeroes]);
  const panel = new Panel(id, { onFaults });
  return panel;
});

const league = () => ({ heroes: store.rows("heroes"), rules: pair.rules() });

export function refresh() {
  if (!written.has({ league: league() })) askForGrid(written, { league: league() });
  // These are long, and were asked for: they go on, and say that they are out of date.
  for (const panel of [best, balance]) {
    const isStale = Boolean(panel.data) && !same(panel.data.league, league());
    if (isStale) panel.note([], [words.stale]);
    else if (panel.wasStale) panel.note([]);
    panel.wasStale = isStale;
  }
}

async function askForGrid(panel, data) {
  const answer = await panel.ask(data);
  if (!answer) return;
  makeGrid(panel.$(".map"), answer, data.league);
  if (!$("#league-screen").hidden) refresh();
}

/** The grid is one stop for the Tab key, and the arrows move within it. */
function makeGrid(map, { grid, chains }, { heroes }) {
  const sheets = grid.map((id) => heroes.find((row) => row.id === id).cells);
  const open = (row, column) => {
    const own = { ...sheets[row], behaviour: chains?.[grid[row]] ?? sheets[row].behaviour };
    pair.choose({ hero: pair.adopt(own), opponent: pair.adopt(sheets[column]) });
    $("nav [href='#duel']").click();
  };
  const cells = [...map.rows].slice(1).map((line) => all("td", line));
  cells.forEach((line, row) =>
    line.forEach((cell, column) => {
      const wins = cell.textContent;
      if (!wins) return;
      const title = fill(words.meeting, { row: sheets[row].name, column: sheets[column].name, wins });
      const how = { type: "button", tabIndex: -1, title, ariaLabel: title };
      const button = element("button", { ...how, onclick: () => open(row, column) }, wins);
      button.onkeydown = (event) => moveFocus(event, cells, row, column);
      cell.style.setProperty("--lead", `${2 * Math.abs(wins - 50)}%`);
      cell.className = wins < 50 ? "loses" : "wins";
      cell.replaceChildren(button);
    }),
  );
  $("button", map).tabIndex = 0;
}

function moveFocus(event, cells, row, column) {
  const ways = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  if (!ways[event.key]) return;
  event.preventDefault();
  const [down, across] = ways[event.key];
  const at = (steps) => cells[row + steps * down]?.[column + steps * across]?.firstChild;
  const next = at(1) ?? at(2); // Over the diagonal.
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function setView(isBest) {
  $("#as-written").ariaPressed = !isBest;
  $("#at-best").ariaPressed = isBest;
  [written.root.hidden, best.root.hidden] = [isBest, !isBest];
  if (!isBest) refresh();
  else if (!same(best.data?.league, league())) askForGrid(best, { league: league(), narrow: isNarrow() });
}

best.root.hidden = true;
best.onCancel = () => setView(false);
best.$("[data-apply]").onclick = () => {
  const chains = Object.entries(best.answer.chains).filter(([id]) => store.cellsOf("heroes", id));
  store.editWithUndo(...chains.map(([id, behaviour]) => ["heroes", id, { behaviour }]));
  setView(false);
};
$("#as-written").onclick = () => setView(false);
$("#at-best").onclick = () => setView(true);
$("#judge").onclick = () => balance.ask({ league: league(), narrow: isNarrow() });
