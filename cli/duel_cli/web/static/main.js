// Starts the page, and redraws it after every change.

import { address, go, readAddress, writeAddress } from "./address.js";
import { notify, refreshBanners } from "./banners.js";
import { $, all, recall, remember, settings, words } from "./dom.js";
import { fromHeldEdits } from "./logic/held-edits.js";
import { panels } from "./panel.js";
import * as duel from "./screens/duel.js";
import * as encounter from "./screens/encounter.js";
import * as fight from "./screens/fight.js";
import * as heroes from "./screens/heroes.js";
import * as league from "./screens/league.js";
import { connect, connection } from "./socket.js";
import { announce, onChange, session, store } from "./state.js";
import { refreshToast } from "./toast.js";
import { refreshHistory } from "./undo.js";

const SCREENS = { duel, fight, league, heroes, encounter };

let shownScreen;

function refresh() {
  refreshBanners();
  refreshToast();
  $("#everything").disabled = !store.isWritable;
  if (!address.screen) return;
  const screen = address.isBroken ? undefined : address.screen;
  if (screen !== shownScreen) show(screen);
  SCREENS[screen]?.refresh();
  for (const panel of panels) {
    if (!panel.root.closest(".screen").hidden) panel.refresh();
  }
  refreshHistory();
  writeAddress();
}

function show(screen) {
  SCREENS[shownScreen]?.leave?.();
  shownScreen = screen;
  for (const name of Object.keys(SCREENS)) {
    $(`#${name}-screen`).hidden = name !== screen;
    $(`nav [href='#${name}']`).ariaCurrent = name === screen ? "page" : null;
  }
  document.title = [$("nav [aria-current]")?.textContent, "duel-env"].filter(Boolean).join(" · ");
}

async function fetchTables() {
  const reply = await store.fetch();
  notify([...(reply?.faults ?? []), ...(reply?.warnings ?? [])]);
  if (!reply?.answer || address.screen) return;
  saveHeldEdits();
  readAddress();
  askAgainAfterSwitch();
}

async function saveHeldEdits() {
  const key = `duel-env ${settings.workspace}`;
  const { edits, isLost } = fromHeldEdits(
    JSON.parse(localStorage.getItem(key)) ?? [],
    store.tables,
  );
  if (isLost) notify([words.heldLost]);
  if (edits.length === 0 || (await store.edit(edits, { time: session.now() }))) {
    localStorage.removeItem(key);
  }
}

/** The other language is another page, which asks for what this one had found. */
function askAgainAfterSwitch() {
  const names = recall("found") ?? [];
  remember("found", []);
  for (const panel of panels) if (names.includes(panel.root.id)) panel.ask();
}

$("#language").onclick = ({ target }) => {
  const found = panels.filter((panel) => panel.root.matches(".asked") && panel.isUpToDate);
  remember(
    "found",
    found.map((panel) => panel.root.id),
  );
  target.hash = location.hash;
};

for (const link of all("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    go(link.hash.slice(1));
  };
}

// The second click of a double click would meet whatever the first has moved under the pointer.
addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button:not([data-repeats])");
    if (button && event.detail > 1) event.stopPropagation();
  },
  { capture: true },
);

addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (address.screen !== "encounter") go("heroes");
  SCREENS[address.screen]?.loader.upload(file);
});

addEventListener("popstate", () => address.screen && readAddress());
// Another server may share the workspace, and sends no word of its changes.
addEventListener("focus", () => store.isWritable && fetchTables());
addEventListener("beforeunload", (event) => {
  const hasGuest = Object.values(session.rows).includes(null);
  if (store.isSaving || (address.isBehind && hasGuest)) event.preventDefault();
});

connection.onNews = fetchTables;
connection.onStatus = () => (connection.status === "open" ? announce() : store.disconnect());
onChange(refresh);
connect();
