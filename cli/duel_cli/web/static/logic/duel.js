// A tab's duel, which no other tab can change.
//
// It has three parts: two seats and the house rules. Each holds its own `cells`, and may name the
// `row` of the tables that it came from. While it equals that row it is bound to it, and editing
// one edits both. Otherwise it is a guest, and its edits stay in the tab.

import { SEATS, SHEET_FIELDS } from "./links.js";
import { cellsOf, rowsOf, same } from "./tables.js";

export const PARTS = [...SEATS, "rules"];
export const tableOf = (part) => (part === "rules" ? "settings" : "heroes");

export class DuelBinding {
  #defaultRules;

  constructor(defaultRules) {
    this.#defaultRules = defaultRules;
  }

  /** The cells that bear on a duel, in one order, without those that are empty or the default. */
  plain(part, cells) {
    const defaults = part === "rules" ? this.#defaultRules : {};
    const fields = part === "rules" ? Object.keys(defaults) : SHEET_FIELDS;
    const given = fields.filter((field) => cells[field] && cells[field] !== defaults[field]);
    return Object.fromEntries(given.map((field) => [field, cells[field]]));
  }

  /** The plain cells of each part, or nothing while a seat is empty. */
  sheets(duel) {
    if (PARTS.some((part) => !duel[part])) return undefined;
    return Object.fromEntries(PARTS.map((part) => [part, this.plain(part, duel[part].cells)]));
  }

  /** The id of the row that a part is bound to, or null. One row binds one seat at most. */
  boundRow(duel, part, tables) {
    const row = duel[part]?.row;
    const cells = cellsOf(tables, tableOf(part), row);
    if (!cells || !this.#isSame(part, cells, duel[part].cells)) return null;
    return part === "opponent" && row === this.boundRow(duel, "hero", tables) ? null : row;
  }

  /** The part that a row makes, or nothing if there is no such row. */
  ofRow(part, row, tables) {
    const cells = cellsOf(tables, tableOf(part), row);
    return cells && { cells, row };
  }

  /** The part for these cells: that of a row which has just those, or else a guest. */
  ofCells(part, cells, tables) {
    const rows = part === "rules" ? ["rules"] : Object.keys(tables.heroes ?? {});
    const parts = rows.map((row) => this.ofRow(part, row, tables));
    const equal = parts.find((each) => each && this.#isSame(part, each.cells, cells));
    return equal ?? { cells, row: null };
  }

  /** What the tables have in a part's place: the hero of its name, or the visitor's own rules. */
  counterpart(part, cells, tables) {
    if (part === "rules") return this.ofRow(part, "rules", tables);
    const name = (own) => own.name?.trim();
    const namesake = rowsOf(tables, "heroes").find((row) => name(row.cells) === name(cells));
    return this.ofRow(part, namesake?.id, tables);
  }

  /** What a tab starts with: the first two heroes, and the visitor's own rules. */
  usual(part, tables) {
    const [first, second = first] = Object.keys(tables.heroes ?? {});
    return this.ofRow(part, { hero: first, opponent: second, rules: "rules" }[part], tables);
  }

  /** The duel after the tables have changed. Only the tab's own changes move its bound parts. */
  following(duel, { before, after, isOwn }) {
    const moved = { ...duel };
    const unseated = [];
    for (const part of PARTS) {
      const own = duel[part];
      const inRow = this.ofRow(part, own?.row, after);
      if (!own) {
        moved[part] = this.usual(part, after);
      } else if (isOwn && this.boundRow(duel, part, before)) {
        moved[part] = inRow ?? this.counterpart(part, own.cells, after);
        if (!moved[part]) unseated.push(part);
      } else if (own.row && !inRow) {
        // Its row is gone, but reading a file again makes an equal one.
        const equal = this.ofCells(part, own.cells, after);
        moved[part] = equal.row ? equal : own;
      }
    }
    // A hero who has left the table gives way to the first who has no seat, or stays as a guest.
    for (const seat of unseated) {
      const isFree = (row) => SEATS.every((each) => moved[each]?.row !== row);
      const row = Object.keys(after.heroes).find(isFree);
      moved[seat] = this.ofRow(seat, row, after) ?? duel[seat];
    }
    return moved;
  }

  #isSame(part, one, other) {
    return same(this.plain(part, one), this.plain(part, other));
  }
}
