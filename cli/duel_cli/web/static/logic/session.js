// Everything that a tab changes, in the tables or in its own duel, with one history for both.
//
// The server keeps the history of the tables. The tab keeps that of its guests. Each step has its
// time, which puts the two in one order, and a change to both at once has one time in each.

import { DuelBinding, PARTS, tableOf } from "./duel.js";
import { SEATS, SHEET_FIELDS } from "./links.js";
import { addRow, applyEdits, differences, differingFields, newId, setCells } from "./tables.js";

const TYPING_PAUSE = 2000; // Milliseconds. Keys that come sooner are one step.
const MOST_STEPS = 200;

export class Session {
  duel = {};
  /** The duel when its heroes were chosen, which the odds are compared with. */
  start = {};
  /**
   * The tab's own steps. Each holds the `duel` and the `start` to go back to. A new one ends what
   * could be redone, as in any editor: `abandoned` is the time of the server's step that it ended.
   */
  steps = { undo: [], redo: [] };
  onChange = () => {};

  #store;
  #binding;
  #clock;
  #lastTime = 0;
  #travels = Promise.resolve(); // Each waits for the last.
  #isTravelling = false;

  constructor(store, { defaultRules, clock = () => Date.now() }) {
    this.#store = store;
    this.#binding = new DuelBinding(defaultRules);
    this.#clock = clock;
    store.onChange = (before, isOwn) => this.#follow(before, isOwn);
  }

  /** The cells of both seats and of the rules, or nothing if there are no heroes. */
  sheets(duel = this.duel) {
    return this.#binding.sheets(duel);
  }

  get rules() {
    return this.#binding.plain("rules", this.duel.rules?.cells ?? {});
  }

  /** The row that a part edits, or null if it is a guest. */
  rowOf(part) {
    return this.#binding.boundRow(this.duel, part, this.#store.tables);
  }

  get rows() {
    return Object.fromEntries(PARTS.map((part) => [part, this.rowOf(part)]));
  }

  /** What the tables have in a guest's place, if anything: the row it came from, or its namesake. */
  counterpart(part) {
    const { cells, row } = this.duel[part];
    const { tables } = this.#store;
    return this.#binding.ofRow(part, row, tables) ?? this.#binding.counterpart(part, cells, tables);
  }

  /** The rows that differ from the `start`. */
  get changes() {
    return this.#differences(this.start, this.duel);
  }

  /**
   * Take up a duel.
   * @param sheets The cells of its parts. A part that is left out gets the usual one.
   * @param rows If this tab wrote them: the row that each part was bound to, or null for a guest.
   */
  open(sheets = {}, rows = {}) {
    const { tables } = this.#store;
    const partOf = (part) => {
      const cells = sheets[part];
      const bound = this.#binding.ofRow(part, rows[part], tables);
      if (bound || !cells) return bound ?? this.#binding.usual(part, tables);
      const staysGuest = rows[part] === null && SEATS.includes(part);
      return staysGuest ? { cells, row: null } : this.#binding.ofCells(part, cells, tables);
    };
    const duel = Object.fromEntries(PARTS.map((part) => [part, partOf(part)]));
    this.#move(duel, duel);
  }

  /** Fill parts with the rows that their ids name, or with cells. */
  choose(chosen) {
    const duel = { ...this.duel };
    for (const [part, what] of Object.entries(chosen)) {
      const isRow = typeof what === "string";
      duel[part] = this.#binding[isRow ? "ofRow" : "ofCells"](part, what, this.#store.tables);
    }
    this.#move(duel, duel);
  }

  swap() {
    const swapped = (duel) => ({ ...duel, hero: duel.opponent, opponent: duel.hero });
    this.#move(swapped(this.duel), swapped(this.start));
  }

  // Each of the next four returns the rows that it has changed.

  /** Change the tables. */
  edit(edits, { isTyping = false } = {}) {
    return this.#commit({ edits, isTyping });
  }

  /** Merge cells into parts of the duel, as in `{ hero: { hp: "30" } }`. */
  set(changed, { isTyping = false } = {}) {
    const edits = [];
    let duel;
    for (const [part, cells] of Object.entries(changed)) {
      const row = this.rowOf(part);
      const guest = { cells: { ...this.duel[part].cells, ...cells }, row: null };
      if (row) edits.push(setCells(tableOf(part), row, cells));
      else duel = { ...(duel ?? this.duel), [part]: guest };
    }
    const typedIn = Object.entries(changed).map(([part, cells]) => [part, Object.keys(cells)]);
    return this.#commit({ edits, duel, isTyping, typedIn: isTyping && String(typedIn) });
  }

  /** Put back the cells of the `start`. */
  revert() {
    const changed = this.changes.map(({ id, before, after }) => {
      const cells = differingFields(before, after).map((field) => [field, before[field] ?? ""]);
      return [id, Object.fromEntries(cells)];
    });
    return this.set(Object.fromEntries(changed));
  }

  /** Put a seat's guest in the table: in place of the hero of its name, or else as a new row. */
  keep(seat) {
    const { cells } = this.duel[seat];
    const sheet = Object.fromEntries(SHEET_FIELDS.map((field) => [field, cells[field] ?? ""]));
    const namesake = this.counterpart(seat)?.row;
    const row = namesake ?? newId();
    const edit = namesake ? setCells("heroes", row, sheet) : addRow("heroes", row, sheet);
    return this.#commit({ edits: [edit], duel: { ...this.duel, [seat]: { cells, row } } });
  }

  /** Bring in heroes or teams. Promises the server's reply. */
  load(request) {
    this.steps.redo = [];
    return this.#store.load({ ...request, time: this.now() });
  }

  /** What the next "undo" would take back or the next "redo" make again, or nothing. */
  preview(way) {
    const { own, shared } = this.#next(way);
    if (!own && !shared) return undefined;
    const { tables } = this.#store;
    const sides = [
      { tables: applyEdits(tables, shared?.edits ?? []), duel: own?.duel ?? this.duel },
      { tables, duel: this.duel },
    ];
    const [before, after] = way === "undo" ? sides : sides.toReversed();
    return [
      ...differences(before.tables, after.tables),
      ...this.#differences(before.duel, after.duel),
    ];
  }

  /** "undo" or "redo" one step. Promises its `preview`, if it was taken. */
  travel(way) {
    this.#travels = this.#travels.then(() => this.#travel(way));
    return this.#travels;
  }

  /** A time for a new step, which is later than any other. */
  now() {
    const times = [this.#lastTime, this.#store.saved.undo?.time, this.steps.undo.at(-1)?.time];
    this.#lastTime = Math.max(this.#clock(), ...times.map((time) => (time ?? 0) + 1));
    return this.#lastTime;
  }

  /** Go to another duel. That is a step of the history only if it leaves one with a guest. */
  #move(duel, start) {
    const hasGuest = PARTS.some((part) => this.duel[part] && !this.rowOf(part));
    if (hasGuest && this.#differences(this.duel, duel).length > 0) this.#record(this.now());
    this.duel = duel;
    this.start = start;
    this.onChange();
  }

  #commit({ edits, duel, isTyping, typedIn }) {
    const time = this.now();
    const { tables } = this.#store;
    const rows = [
      ...differences(tables, applyEdits(tables, edits)),
      ...this.#differences(this.duel, duel ?? this.duel),
    ];
    if (rows.length === 0 && !isTyping) return rows;
    this.steps.redo = [];
    if (duel) {
      this.#record(time, typedIn);
      this.duel = duel;
    }
    if (edits.length > 0) this.#store.edit(edits, { time, isTyping });
    else this.onChange();
    return rows;
  }

  #record(time, typedIn) {
    const last = this.steps.undo.at(-1);
    const isLatest = last && last === this.#next("undo").own;
    if (typedIn && isLatest && typedIn === last.typedIn && time - last.time < TYPING_PAUSE) {
      last.time = time;
      return;
    }
    const step = { time, typedIn, duel: this.duel, start: this.start };
    const undo = [...this.steps.undo, step].slice(-MOST_STEPS);
    this.steps = { undo, redo: [], abandoned: this.#store.saved.redo?.time };
  }

  /** The tab's `own` step and the server's `shared` one that come next. One may have to wait. */
  #next(way) {
    const own = this.steps[way].at(-1);
    let shared = this.#store.saved[way];
    if (way === "redo" && shared?.time === this.steps.abandoned) shared = undefined;
    if (!own || !shared || own.time === shared.time) return { own, shared };
    const isOwnFirst = way === "undo" ? own.time > shared.time : own.time < shared.time;
    return isOwnFirst ? { own } : { shared };
  }

  async #travel(way) {
    await this.#store.settled();
    const { own, shared } = this.#next(way);
    const rows = this.preview(way);
    if (!rows) return undefined;
    const reverse = { time: own?.time, duel: this.duel, start: this.start };
    this.#isTravelling = true;
    const isRefused = shared && !(await this.#store.travel(way));
    this.#isTravelling = false;
    if (isRefused) return undefined;
    if (own) {
      this.steps[way].pop();
      this.steps[way === "undo" ? "redo" : "undo"].push(reverse);
      this.duel = own.duel;
      this.start = own.start;
      this.onChange();
    }
    // A step may change nothing, as when another tab has undone its other half.
    return rows.length > 0 ? rows : this.#travel(way);
  }

  #follow(before, isOwn) {
    const duel = this.#binding.following(this.duel, { before, after: this.#store.tables, isOwn });
    const isNewHero = (seat) => duel[seat]?.row !== this.duel[seat]?.row;
    if (SEATS.some(isNewHero)) {
      // A change that takes a hero from its seat puts it back when it is undone.
      if (isOwn && !this.#isTravelling && this.sheets()) this.#record(this.#lastTime);
      this.start = duel;
    }
    this.duel = duel;
    this.onChange();
  }

  /** As `differences`, with the parts as the rows of a table named "duel". */
  #differences(before, after) {
    return differences({ duel: this.sheets(before) }, { duel: this.sheets(after) });
  }
}
