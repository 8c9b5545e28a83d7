// What the screens share: the tables, the tab's duel, and word of any change.

import { settings } from "./dom.js";
import { Session } from "./logic/session.js";
import { Store } from "./logic/store.js";
import { send } from "./socket.js";

const listeners = [];
let isAnnounced = false;

export const store = new Store(send);
export const session = new Session(store, { defaultRules: settings.defaultRules });

export function onChange(listener) {
  listeners.push(listener);
}

/** Tell the listeners once, as soon as the code that is running has ended. */
export function announce() {
  if (isAnnounced) return;
  isAnnounced = true;
  queueMicrotask(() => {
    isAnnounced = false;
    for (const listener of listeners) listener();
  });
}

/** A hero's cells as the page shows them: the roster's words are in the page's language. */
export function shown(cells) {
  if (!store.saved.is_roster || !Object.hasOwn(settings.roster.name, cells.name)) return cells;
  const translated = Object.entries(settings.roster)
    .filter(([field, known]) => Object.hasOwn(known, cells[field]))
    .map(([field, known]) => [field, known[cells[field]]]);
  return { ...cells, ...Object.fromEntries(translated) };
}

/** The table's heroes, as a question has them. */
export function heroRows() {
  return store.rows("heroes").map(({ id, cells }) => ({ id, cells: shown(cells) }));
}

/** A duel as a question has it, or nothing if there are no heroes. */
export function duelQuestion(duel = session.duel) {
  const sheets = session.sheets(duel);
  return (
    sheets && {
      hero: { id: "hero", cells: shown(sheets.hero) },
      opponent: { id: "opponent", cells: shown(sheets.opponent) },
      rules: sheets.rules,
    }
  );
}

session.onChange = announce;
