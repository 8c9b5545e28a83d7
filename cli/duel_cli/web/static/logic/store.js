// The workspace's tables, as this tab knows them.
//
// An edit shows at once, and is sent at once. It is either saved, or taken back and reported.
// Nothing is held for later: while the server is away, the tables cannot be changed.

import { applyEdits, cellsOf, differences, newId, rowsOf } from "./tables.js";

export class Store {
  /** What the server last sent: the tables, their version, and the next steps of their history. */
  saved = { tables: {} };
  /** Those tables, with the edits that are on their way. */
  tables = {};
  isWritable = false;

  /** Told of the tables as they were, and of whether this tab has changed them. */
  onChange = () => {};
  /** Told which rows were not saved, and the server's `faults`, or none if it did not answer. */
  onRefusal = () => {};

  #send;
  #pending = [];

  /** `send` takes a command's name and data, and promises the reply, or null if none will come. */
  constructor(send) {
    this.#send = send;
  }

  get isSaving() {
    return this.#pending.length > 0;
  }

  /** The version that the tables will have once all that is on its way is saved. */
  get version() {
    return this.#pending.at(-1)?.version ?? this.saved.version;
  }

  rows(table) {
    return rowsOf(this.tables, table);
  }

  cells(table, id) {
    return cellsOf(this.tables, table, id);
  }

  /** Take up what the server has. Until that has worked, the tables cannot be changed. */
  async fetch() {
    const reply = await this.#send("contents", {});
    this.isWritable = Boolean(reply?.answer);
    this.saved = reply?.answer ?? this.saved;
    this.#update(false);
    return reply;
  }

  disconnect() {
    this.isWritable = false;
    this.#update(false);
  }

  /** Wait until every change has had its answer. */
  async settled() {
    while (this.isSaving) await this.#pending.at(-1).reply;
  }

  /** Promises whether the edits were saved. */
  edit(edits, { time, isTyping = false }) {
    const rows = differences(this.tables, applyEdits(this.tables, edits));
    return this.#reported(rows, this.#command("edit", { edits, time, is_typing: isTyping }));
  }

  /** One step of the history, where `way` is "undo" or "redo". Promises whether it was taken. */
  travel(way) {
    return this.#reported([], this.#command(way, {}));
  }

  /** Bring in heroes or teams. Promises the server's reply. */
  load(request) {
    return this.#command("load", request);
  }

  async #reported(rows, command) {
    const reply = await command;
    if (!reply?.answer) this.onRefusal({ rows, faults: reply?.faults });
    return Boolean(reply?.answer);
  }

  async #command(name, data) {
    if (!this.isWritable) return null;
    const versions = { before: this.version, after: newId() };
    const change = { version: versions.after, edits: data.edits ?? [] };
    change.reply = this.#send(name, { ...data, versions });
    this.#pending.push(change);
    this.#update(true);

    const reply = await change.reply;
    this.#pending = this.#pending.filter((each) => each !== change);
    this.saved = reply?.answer ?? this.saved;
    this.#update(Boolean(reply?.answer));
    if (reply && !reply.answer) this.fetch();
    return reply;
  }

  #update(isOwn) {
    const before = this.tables;
    const edits = this.#pending.flatMap((change) => change.edits);
    this.tables = applyEdits(this.saved.tables, edits);
    this.onChange(before, isOwn);
  }
}
