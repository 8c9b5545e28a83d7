// The field: the heroes of the table whom the best chain and the upgrades are meant to beat.

import { $, all, element, fill, numeral, recall, remember, setText, words } from "../dom.js";
import { same } from "../logic/tables.js";
import { rowName } from "../names.js";
import { announce, heroRows, session } from "../state.js";

let chosen = recall("field") ?? []; // Ids. With none, the field is the opponent alone.
let listed;

const members = () => heroRows().filter(({ id }) => chosen.includes(id));

/** A duel's question, with the field in its opponent's place. */
export function againstField(duel) {
  return duel && members().length > 0 ? { ...duel, opponent: members() } : duel;
}

export function showField() {
  const heroes = heroRows().map(({ id, cells }) => [id, rowName(id, cells)]);
  if (!same(heroes, listed)) $("#field-heroes").replaceChildren(...heroes.map(checkbox));
  listed = heroes;
  for (const box of all("#field-heroes input")) box.checked = chosen.includes(box.value);

  const [first, ...others] = members();
  let whom = rowName("opponent", first?.cells ?? session.duel.opponent.cells);
  if (others.length > 0) whom = fill(words.heroes, { count: numeral(others.length + 1) });
  for (const place of all(".field-name")) setText(place, whom);
}

function checkbox([id, name]) {
  const box = element("input", { type: "checkbox", value: id });
  box.onchange = () => choose(all("#field-heroes :checked").map((each) => each.value));
  return element("label", {}, box, ` ${name}`);
}

function choose(ids) {
  chosen = ids;
  remember("field", ids);
  announce();
}

$("#field-all").onclick = () => {
  const own = session.counterpart("hero")?.row;
  choose(heroRows().flatMap(({ id }) => (id === own ? [] : [id])));
};
$("#field-none").onclick = () => choose([]);
