// The two heroes of this tab's duel, the house rules, and the address that holds them.

import { element, same, settings, words } from "./dom.js";
import * as store from "./store.js";

export const SEATS = ["hero", "opponent"];

const FIELDS = [
  ...["name", "hp", "attack", "damage", "armour", "max_mana", "mana_speed"],
  ...["behaviour", "powers", "weapon", "finisher"],
];
const MOST_GUESTS = 12;
const LONGEST_LINKED = 2000;

let chosen = {};
let isLinked = false; // A link's rules have a row of their own, so the visitor's are kept.

export const rulesId = () => (isLinked ? "linked-rules" : "rules");

/** A guest is a hero from a link, who has no place in the league. */
export const tableOf = (id) => ["heroes", "guests"].find((table) => store.cellsOf(table, id));

export function choose(seats) {
  chosen = { ...ids(), ...seats };
  store.edit(["settings", "duel", chosen]);
}

/** Who is in each seat: as chosen here, or as last time, or else the first two. */
export function ids() {
  const [first, second = first] = store.rows("heroes").map((row) => row.id);
  const last = store.cellsOf("settings", "duel") ?? {};
  const pick = (seat, usual) => [chosen[seat], last[seat]].find(tableOf) ?? usual;
  chosen = { hero: pick("hero", first), opponent: pick("opponent", second) };
  return chosen;
}

/** Those that are not the default. */
export function rules(id = rulesId()) {
  const own = Object.entries(store.cellsOf("settings", id) ?? {});
  return Object.fromEntries(own.filter(([name, text]) => text && text !== settings.defaultRules[name]).sort());
}

export const settingRules = (cells) => [["settings", rulesId(), null], ["settings", rulesId(), cells]];

/** What the history keeps beside an address. */
export const state = () => ({ seats: ids(), isLinked });

export function restore(kept) {
  isLinked = kept.isLinked;
  choose(kept.seats);
}

/** The duel as the server takes it, or nothing if there are no heroes. */
export function duel() {
  const [hero, opponent] = SEATS.map((seat) => ids()[seat]).map((id) => ({
    id,
    cells: store.cellsOf(tableOf(id), id),
  }));
  return hero.cells && opponent.cells ? { hero, opponent, rules: rules() } : undefined;
}

/** The id of a hero with just these cells, who comes in as a guest if there is none. */
export function adopt(cells) {
  const sheet = (own) => FIELDS.map((field) => own[field] ?? "");
  const guests = store.rows("guests");
  const known = [...store.rows("heroes"), ...guests].find((r) => same(sheet(r.cells), sheet(cells)));
  if (known) return known.id;
  const [id, oldest] = [store.newId(), guests.slice(0, -MOST_GUESTS)];
  store.edit(...oldest.map((row) => ["guests", row.id, null]), ["guests", id, cells]);
  return id;
}

export function fillPicker(select, seat) {
  const options = (table) => store.rows(table).map((r) => new Option(r.cells.name || "?", r.id));
  const [own, guests] = [options("heroes"), options("guests")];
  const listed = (each) => [...each].map((option) => [option.value, option.text]);
  if (!same(listed(select.options), listed([...own, ...guests]))) {
    const group = element("optgroup", { label: words.guests }, ...guests);
    select.replaceChildren(...own, ...(guests.length ? [group] : []));
  }
  select.value = ids()[seat];
  select.onchange = () => choose({ [seat]: select.value });
}

export function query() {
  const [now, found] = [duel(), new URLSearchParams()];
  for (const seat of now ? SEATS : []) {
    for (const field of FIELDS) {
      if (now[seat].cells[field]) found.set(`${seat}.${field}`, now[seat].cells[field]);
    }
  }
  for (const [name, text] of Object.entries(rules())) found.set(`rule.${name}`, text);
  return String(found);
}

/** Take up the duel of an address. No hero or rule of the visitor's own is changed. */
export function follow(text) {
  const given = new URLSearchParams(text);
  const read = (prefix, fields) =>
    Object.fromEntries(
      fields
        .filter((field) => given.has(`${prefix}.${field}`))
        .map((field) => [field, given.get(`${prefix}.${field}`).slice(0, LONGEST_LINKED)]),
    );
  const sheets = SEATS.map((seat) => [seat, read(seat, FIELDS)]).filter(([, own]) => own.name);
  if (!sheets.length) return;
  const linked = read("rule", Object.keys(settings.defaultRules).sort());
  isLinked = !same(rules("rules"), linked);
  if (isLinked) store.edit(...settingRules(linked));
  choose(Object.fromEntries(sheets.map(([seat, cells]) => [seat, adopt(cells)])));
}
