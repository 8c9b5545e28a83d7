// A stand-in for the server, whose replies come only when a test lets them, and tabs that use it.

import { Session } from "../../../../cli/duel_cli/web/static/logic/session.js";
import { Store } from "../../../../cli/duel_cli/web/static/logic/store.js";
import { applyEdits, cellsOf, newId } from "../../../../cli/duel_cli/web/static/logic/tables.js";

export const DEFAULT_RULES = { armour_rounding: "down", critical_one_in: "7" };
export const ANN = { name: "Ann", hp: "320", behaviour: "att(100%)" };
export const BOB = { name: "Bob", hp: "180", behaviour: "def(50%) att(50%)", powers: "pistol" };
export const CAT = { name: "Cat", hp: "650", behaviour: "charge(100%)" };

export class FakeServer {
  tables = { heroes: { ann: ANN, bob: BOB, cat: CAT }, settings: { rules: {} } };
  version = newId();
  steps = { undo: [], redo: [] };
  inbox = [];
  #time = 0;

  send = (name, data) => new Promise((resolve) => this.inbox.push({ name, data, resolve }));

  /** Answer all that has been sent, and all that those answers cause. */
  async flush() {
    do {
      for (const { name, data, resolve } of this.inbox.splice(0)) resolve(this.#reply(name, data));
      await new Promise(setImmediate);
    } while (this.inbox.length > 0);
  }

  /** Go away without reading what has been sent. */
  async crash() {
    for (const { resolve } of this.inbox.splice(0)) resolve(null);
    await this.flush();
  }

  async openTab(sheets, rows) {
    const store = new Store(this.send);
    const clock = () => {
      this.#time += 10;
      return this.#time;
    };
    const session = new Session(store, { defaultRules: DEFAULT_RULES, clock });
    const refusals = [];
    store.onRefusal = (refusal) => refusals.push(refusal);
    store.fetch();
    await this.flush();
    session.open(sheets, rows);
    const travel = async (way) => {
      const rows = session.travel(way);
      await this.flush();
      return rows;
    };
    return { store, session, refusals, travel };
  }

  #reply(name, { versions, edits, time }) {
    if (name !== "contents" && versions.before !== this.version) return { faults: ["stale"] };
    if (name === "edit") {
      this.steps = { undo: [...this.steps.undo, this.#take({ edits, time })], redo: [] };
    } else if (name !== "contents") {
      this.steps[name === "undo" ? "redo" : "undo"].push(this.#take(this.steps[name].pop()));
    }
    this.version = versions?.after ?? this.version;
    const [undo, redo] = [this.steps.undo.at(-1), this.steps.redo.at(-1)];
    return { answer: { tables: this.tables, version: this.version, undo, redo } };
  }

  #take({ edits, time }) {
    const undoing = edits.map((edit) => {
      const { action, table, id } = edit;
      const old = cellsOf(this.tables, table, id);
      const place = Object.keys(this.tables[table]).indexOf(id);
      this.tables = applyEdits(this.tables, [edit]);
      if (action === "add") return { action: "remove", table, id };
      if (action === "remove") return { action: "add", table, id, cells: old, place };
      const cells = Object.keys(edit.cells).map((field) => [field, old[field] ?? null]);
      return { action, table, id, cells: Object.fromEntries(cells) };
    });
    return { edits: undoing.reverse(), time };
  }
}
