// The Encounter screen.

import { $, numeral, same, setShare, settings } from "./dom.js";
import { Editor, Editors } from "./editor.js";
import { download, load, onChosen, upload } from "./files.js";
import { Finding, Odds, Panel } from "./panel.js";
import * as store from "./store.js";

const SIDES = ["allies", "enemies"];

const teams = SIDES.map((side) => new Editors($(`#${side} .members`), side, "character"));
const terms = new Editor($("#fight-terms"));
const onFaults = (faults) => [...teams, terms].forEach((each) => each.mark(faults));
const [odds, tuning] = [new Odds("assess", { onFaults }), new Finding("tune")];
const [loading, saving] = [new Panel("load_teams", { question: "load" }), new Panel("download_teams")];
let start; // The encounter as it was loaded.

const encounter = () => ({
  allies: store.rows("allies"),
  enemies: store.rows("enemies"),
  fight: store.cellsOf("settings", "fight") ?? {},
});

export function refresh() {
  const now = encounter();
  if (!start?.allies.some(({ id }) => store.cellsOf("allies", id))) {
    start = now;
    odds.mark();
  }
  terms.show("settings", "fight");
  for (const team of teams) {
    team.show();
    const count = now[team.table].length;
    $(`#${team.table} [data-add]`).hidden = count >= settings.mostCharacters;
    team.root.classList.toggle("alone", count === 1);
  }
  if (tuning.data && !same(tuning.data.encounter, now)) tuning.clear();
  odds.follow({ encounter: now });
}

export const take = (file) => upload(loading, "teams", file);

function showTarget() {
  $("#target-shown").textContent = numeral($("#target").value / 100, { style: "percent" });
}

odds.onDraw = ({ characters }) => {
  for (const [id, { root }] of teams.flatMap((team) => [...team.editors])) {
    const [risk, text, life] = characters[id] ?? [0, "", ""];
    $("[data-field=life_points]", root).placeholder = life;
    setShare($(".gauge i", root), risk);
    $(".gauge b", root).textContent = text;
  }
};
odds.$("[data-revert]").onclick = () =>
  store.editWithUndo(
    ...SIDES.flatMap((side) => store.rows(side).map(({ id }) => [side, id, null])),
    ...SIDES.flatMap((side) => start[side].map(({ id, cells }) => [side, id, cells])),
    store.overwriting("settings", "fight", start.fight),
  );
tuning.$("[data-apply]").onclick = () =>
  store.edit(...Object.entries(tuning.answer.enemies).map(([id, cells]) => ["enemies", id, cells]));
for (const side of SIDES) {
  $(`#${side} [data-add]`).onclick = () => {
    store.edit([side, store.newId(), { class_name: "gladiator" }]);
    $(`#${side} .members > :last-child select`).focus();
  };
}
$("#encounter-screen .arena").addEventListener("change", () => loading.note([]));
onChosen($("#team-file"), take);
$("#scenario").onchange = async ({ target }) => {
  if (target.value) await load(loading, { kind: "teams", source: "built in", name: target.value });
  target.value = "";
};
$("#download-teams").onclick = () => download(saving, { encounter: encounter() });
$("#start-tuning").onclick = () => tuning.ask({ encounter: encounter(), percent: +$("#target").value });
$("#target").oninput = showTarget;
showTarget();
