// The visitor's tables. The browser holds each edit until the server has saved it.

import { $, settings, toast, words } from "./dom.js";
import { ask } from "./socket.js";

const KEY = `duel-env ${settings.workspace}`;
const EDITS_AT_ONCE = 1000;

const listeners = [];
let tables = {};
let saving = null;

export const newId = () => `r${crypto.randomUUID().slice(-12)}`;
export const onChange = (listener) => listeners.push(listener);
export const cellsOf = (table, id) => tables[table]?.[id];
export const rows = (table) =>
  Object.entries(tables[table] ?? {}).map(([id, cells]) => ({ id, cells }));

/** Each edit is a table, a row's id, and the cells to merge into it or null to remove it. */
export function edit(...edits) {
  edits.forEach(apply);
  hold([...unsaved(), ...edits.map((each) => ({ tag: newId(), edit: each }))]);
  announce();
  save();
}

/** For one click that changes many cells. */
export function editWithUndo(...edits) {
  const undoing = edits.map(([table, id]) => [table, id, cellsOf(table, id)]);
  edit(...edits);
  toast(words.done, () =>
    edit(...undoing.map(([table, id, cells]) => (cells ? overwriting(table, id, cells) : [table, id, null]))),
  );
}

/** The edit that gives a row these cells and no others, in its place. */
export function overwriting(table, id, cells) {
  const blanks = Object.keys(cellsOf(table, id) ?? {}).map((field) => [field, ""]);
  return [table, id, { ...Object.fromEntries(blanks), ...cells }];
}

export function save() {
  saving ??= sendAll().finally(() => (saving = null));
  return saving;
}

/** Take up what the server has, which another tab may have changed. */
export async function fetchTables() {
  await save();
  const before = JSON.stringify(tables);
  const reply = await ask("contents", {});
  // An edit made meanwhile may have been saved after this was read.
  if (reply?.answer && before === JSON.stringify(tables)) take(reply.answer);
  if (reply) tell([...(reply.faults ?? []), ...reply.warnings]);
  return Boolean(reply?.answer);
}

export function take(contents) {
  tables = contents.tables;
  for (const each of unsaved()) apply(each.edit);
  $("#behind").hidden = !contents.is_behind;
  announce();
}

async function sendAll() {
  for (let batch; (batch = unsaved().slice(0, EDITS_AT_ONCE)).length; ) {
    const reply = await ask("edit", { edits: batch.map((each) => each.edit) });
    if (!reply?.answer) return tell(reply?.faults ?? []);
    const saved = new Set(batch.map((each) => each.tag));
    hold(unsaved().filter((each) => !saved.has(each.tag)));
  }
}

function apply([name, id, cells]) {
  const table = (tables[name] ??= {});
  if (cells) table[id] = { ...table[id], ...cells };
  else delete table[id];
}

const unsaved = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");
const hold = (edits) => localStorage.setItem(KEY, JSON.stringify(edits));
const announce = () => listeners.forEach((listener) => listener());
const tell = (messages) => messages.length && toast(messages.join(" "));
