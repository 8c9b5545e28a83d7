// The screens, and the address that names one.

import { $, all, same } from "./dom.js";
import * as duel from "./duel.js";
import * as encounter from "./encounter.js";
import * as fight from "./fight.js";
import * as heroes from "./heroes.js";
import * as league from "./league.js";
import * as pair from "./pair.js";
import { connect } from "./socket.js";
import * as store from "./store.js";

const SCREENS = { duel, fight, league, heroes, encounter };

let current; // Nothing, until the tables have come.

function show(name) {
  if (current && current !== name) SCREENS[current].leave?.(true);
  current = name;
  for (const each of Object.keys(SCREENS)) {
    $(`#${each}-screen`).hidden = each !== name;
    $(`nav [href='#${each}']`).ariaCurrent = each === name ? "page" : null;
  }
  document.title = `${$("nav [aria-current]").textContent} · duel-env`;
  refresh();
}

function refresh() {
  if (!current) return;
  SCREENS[current].refresh();
  $("#linked").hidden = !pair.state().isLinked;
  // The ids tell a reload, or the Back button, from a link: its sheets may be out of date.
  const address = `#${current}?${pair.query()}`;
  const isKept = address === location.hash && same(history.state, pair.state());
  if (!isKept) history.replaceState(pair.state(), "", address);
}

function readAddress() {
  const [, name, query] = /^#?(\w*)\??(.*)/.exec(location.hash);
  const [kept, last] = [history.state, current];
  current = undefined;
  if (kept && Object.values(kept.seats).every(pair.tableOf)) pair.restore(kept);
  else pair.follow(query);
  current = last;
  const first = store.cellsOf("settings", "page")?.screen;
  show([name, first, "duel"].find((each) => Object.hasOwn(SCREENS, each)));
}

function go(name) {
  if (!current || name === current) return;
  history.pushState(pair.state(), "", `#${name}`);
  if (document.activeElement.closest("main")) $(`nav [href='#${name}']`).focus();
  show(name);
  scrollTo(0, 0);
}

for (const link of all("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    go(link.hash.slice(1));
  };
}
$("#language").onclick = ({ target }) => void (target.hash = location.hash);
$("#linked button").onclick = () => pair.restore({ seats: pair.ids(), isLinked: false });
addEventListener("popstate", () => current && readAddress());
addEventListener("focus", () => current && store.fetchTables());
addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (current !== "encounter") go("heroes");
  SCREENS[current]?.take(file);
});
store.onChange(refresh);
connect(async () => (await store.fetchTables()) && !current && readAddress());
