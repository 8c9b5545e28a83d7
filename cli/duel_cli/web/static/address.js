// The address, which holds the screen and the tab's duel.

import { $, all, recall, remember, settings } from "./dom.js";
import { readLink, SEATS, writeLink } from "./logic/links.js";
import { newId, same } from "./logic/tables.js";
import { announce, session, store } from "./state.js";

// Safari throws after 100 changes to the address in 30 seconds, which a held key would reach.
const BURST = { writes: 50, milliseconds: 30_000 };
const SLOW_WRITE_MS = 1000;
const SCREENS = all("nav a").map((link) => link.hash.slice(1));

// The entries of the browser's history that go from screen to screen share this id. Back and Forward
// between those keep the duel as it is now. Opening a link begins a new visit.
let visit = newId();
let writeTimes = [];
let timer;
let rememberedDuel;

export const address = {
  /** Nothing, until the tables have come. */
  screen: undefined,
  /** What was wrong with the link that was opened, as `readLink` names it. */
  fault: undefined,

  /** Whether that link could not be opened. The address then stays as it was typed. */
  get isBroken() {
    return this.fault === "cut" || this.fault === "newer";
  },

  get isBehind() {
    return timer !== undefined;
  },
};

export function duelLink() {
  return `${location.origin}/#duel?${writeLink(session.sheets())}`;
}

export function readAddress() {
  const [, screen, query] = /^#?(\w*)\??(.*)/.exec(location.hash);
  const link = query ? readLink(query, Object.keys(settings.defaultRules)) : {};
  const kept = history.state?.workspace === settings.workspace ? history.state : {};
  if (link.duel && kept.visit !== visit) {
    session.open(link.duel, kept.rows);
    visit = kept.visit ?? newId();
  } else if (!address.screen) {
    openLastDuel();
  }
  address.fault = link.fault;
  address.screen = SCREENS.includes(screen) ? screen : store.saved.first_screen;
  announce();
}

export function go(screen) {
  if (!address.screen || (screen === address.screen && !address.isBroken)) return;
  if (!address.isBroken) write("replaceState");
  if (document.activeElement.closest("main")) $(`nav [href='#${screen}']`).focus();
  address.screen = screen;
  address.fault = undefined;
  write("pushState");
  scrollTo(0, 0);
  announce();
}

/** Bring the address up to date: at once, unless it has changed very often. */
export function writeAddress() {
  if (address.isBroken || address.isBehind || isWritten()) return;
  writeTimes = writeTimes.filter((time) => Date.now() - time < BURST.milliseconds);
  if (writeTimes.length < BURST.writes) write("replaceState");
  else timer = setTimeout(() => write("replaceState"), SLOW_WRITE_MS);
}

function wanted() {
  const sheets = session.sheets();
  return {
    hash: `#${address.screen}${sheets ? `?${writeLink(sheets)}` : ""}`,
    // It tells a reload or the Back button from a link.
    state: { workspace: settings.workspace, visit, rows: session.rows },
  };
}

function isWritten() {
  return same(wanted(), { hash: location.hash, state: history.state });
}

function write(method) {
  clearTimeout(timer);
  timer = undefined;
  if (isWritten()) return;
  const { hash, state } = wanted();
  writeTimes.push(Date.now());
  rememberDuel();
  history[method](state, "", hash);
}

/** A write takes milliseconds, so a table's hero is kept by its row, and typing makes none. */
function rememberDuel() {
  const { rows } = session;
  const guests = SEATS.filter((seat) => !rows[seat]).map((seat) => [
    seat,
    session.sheets()?.[seat],
  ]);
  const duel = { sheets: Object.fromEntries(guests), rows };
  if (!same(duel, rememberedDuel)) remember("last duel", duel, localStorage);
  rememberedDuel = duel;
}

/** A new tab starts with the heroes of the last duel, under the visitor's own rules. */
function openLastDuel() {
  const { sheets, rows } = recall("last duel", localStorage) ?? lastDuelOfFormat1();
  session.open({ ...sheets, rules: undefined }, { ...rows, rules: "rules" });
}

/** Release 0.2.0 kept it in the tables. */
function lastDuelOfFormat1() {
  const rows = store.cells("settings", "duel") ?? {};
  const guests = SEATS.map((seat) => [seat, store.cells("guests", rows[seat])]);
  return { sheets: Object.fromEntries(guests), rows };
}
