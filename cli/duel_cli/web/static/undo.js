// The buttons and keys of the history, and telling what a click has changed.

import { $, fill, recall, remember, words } from "./dom.js";
import { describe } from "./names.js";
import { session, store } from "./state.js";
import { toast } from "./toast.js";

const OPPOSITE = { undo: "redo", redo: "undo" };

/** Say which rows a button has changed, and offer to undo that. */
export function tell(rows) {
  if (rows.length > 0) offer("undo", fill(words.changed, { what: describe(rows) }));
}

export function refreshHistory() {
  for (const way of ["undo", "redo"]) {
    const rows = session.preview(way);
    const button = $(`#${way}`);
    const canGo = Boolean(rows) || (way === "undo" && store.isSaving);
    button.ariaDisabled = !(canGo && store.isWritable); // Unlike `disabled`, it keeps the focus.
    button.title = rows?.length ? fill(words[`${way}What`], { what: describe(rows) }) : "";
  }
}

function offer(way, text) {
  const state = () => `${store.version} ${session.steps.undo.at(-1)?.time} ${store.isWritable}`;
  const stateThen = state();
  toast(text, {
    label: words[way],
    action: () => travel(way),
    isTrue: () => state() === stateThen,
  });
}

async function travel(way) {
  if (!store.isWritable) return;
  const rows = await session.travel(way);
  if (!rows) return;
  offer(OPPOSITE[way], fill(words[`${way}Done`], { what: describe(rows) }));
}

$("#undo").onclick = () => travel("undo");
$("#redo").onclick = () => travel("redo");

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  // A text that is in no table keeps the browser's own undo.
  if (event.target.matches(":read-write:not([data-field]), dialog *")) return;
  event.preventDefault();
  travel(key === "y" || event.shiftKey ? "redo" : "undo");
});

session.steps = recall("steps") ?? session.steps;
addEventListener("pagehide", () => remember("steps", session.steps));
