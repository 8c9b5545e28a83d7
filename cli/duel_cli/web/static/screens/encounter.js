// The Encounter screen.

import { $, numeral, setShare, settings } from "../dom.js";
import { Editors, rowEditor } from "../editor.js";
import { downloadPanel, Loader } from "../files.js";
import {
  addRow,
  cellsOf,
  differences,
  newId,
  removeRow,
  rowsOf,
  setCells,
} from "../logic/tables.js";
import { Odds } from "../odds.js";
import { Finding } from "../panel.js";
import { announce, session, store } from "../state.js";
import { tell } from "../undo.js";

const SIDES = ["allies", "enemies"];

let start; // The encounter's tables, as they were loaded or first shown.

/** The part of the tables that is the encounter. */
function ownTables() {
  const { allies, enemies } = store.tables;
  return { allies, enemies, settings: { fight: store.cells("settings", "fight") ?? {} } };
}

function encounter(tables = ownTables()) {
  const [allies, enemies] = SIDES.map((side) => rowsOf(tables, side));
  return { allies, enemies, fight: tables.settings.fight };
}

export const loader = new Loader($("#team-loading"), "teams");
const teams = SIDES.map((side) => new Editors($(`#${side} .members`), side, "character"));
const terms = rowEditor($("#fight-terms"), "settings", "fight");
const odds = new Odds("assess", {
  question: () => ({ encounter: encounter(), start: encounter(start) }),
  changes: () => differences(start, ownTables()),
  revert,
});
const tuning = new Finding("tune", {
  question: () => ({ encounter: encounter(), percent: Number($("#target").value) }),
});
const saving = downloadPanel("download_teams", () => ({ encounter: encounter() }));

export function refresh() {
  const isStill = (side) => store.rows(side).some(({ id }) => cellsOf(start, side, id));
  if (!start || !SIDES.some(isStill)) start = ownTables();
  odds.follow();
  loader.refresh();
  terms.show(encounter().fight);
  terms.mark(odds.faultyCells);
  for (const team of teams) {
    team.show(odds.faultyCells);
    const count = store.rows(team.table).length;
    $(`#${team.table} [data-add]`).hidden = count >= settings.mostCharacters;
    team.root.classList.toggle("alone", count === 1);
  }
  if (odds.answer) showRisks(odds.answer);
  $("#target-shown").textContent = numeral($("#target").value / 100, { style: "percent" });
  $("#not-tuned").hidden = !(saving.answer && tuning.answer);
}

function showRisks({ characters }) {
  for (const [id, { root }] of teams.flatMap((team) => [...team.editors])) {
    const [risk, text, life] = characters[id] ?? [0, "", ""];
    $("[data-field=life_points]", root).placeholder = life;
    setShare($(".gauge i", root), risk);
    $(".gauge b", root).textContent = text;
  }
}

function revert() {
  const replaced = Object.entries(ownTables()).flatMap(([table, rows]) => [
    ...Object.keys(rows).map((id) => removeRow(table, id)),
    ...rowsOf(start, table).map(({ id, cells }) => addRow(table, id, cells)),
  ]);
  return session.edit(replaced);
}

tuning.onClick("[data-apply]", ({ enemies }) => {
  tell(session.edit(Object.entries(enemies).map(([id, cells]) => setCells("enemies", id, cells))));
  tuning.clear();
  odds.root.focus();
});
for (const team of teams) {
  $(`#${team.table} [data-add]`).onclick = () => {
    session.edit([addRow(team.table, newId(), { class_name: "gladiator" })]);
    requestAnimationFrame(() => $("select", team.root.lastElementChild).focus());
  };
}
loader.listenTo($("#team-file"));
$("#scenario").onchange = async ({ target }) => {
  if (target.value) await loader.load({ source: "built in", name: target.value });
  target.value = "";
};
$("#download-teams").onclick = () => saving.ask();
$("#start-tuning").onclick = () => tuning.ask();
$("#target").oninput = announce;
