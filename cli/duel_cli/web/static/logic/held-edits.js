// Release 0.2.0 held edits in the browser while its server was away. They are saved now.

import { addRow, applyEdits, cellsOf, removeRow, setCells } from "./tables.js";

/**
 * The `edits` for what that release held, and whether any of it `isLost`.
 * It held `[table, id, cells]`, where the cells were merged into the row, and null removed it.
 */
export function fromHeldEdits(held, tables) {
  const edits = [];
  let changed = tables;
  let isLost = false;
  for (const [table, id, cells] of held.map((each) => each.edit)) {
    const old = cellsOf(changed, table, id);
    const made = [];
    if (table === "settings" && !old) continue;
    if (table === "settings" && !cells) {
      const blanks = Object.keys(old).map((field) => [field, null]);
      made.push(setCells(table, id, Object.fromEntries(blanks)));
    } else if (old) {
      made.push(cells ? setCells(table, id, cells) : removeRow(table, id));
    } else if (cells?.class_name || (cells?.name && cells.behaviour)) {
      made.push(addRow(table, id, cells));
    } else if (cells) {
      isLost = true;
    }
    changed = applyEdits(changed, made);
    edits.push(...made);
  }
  return { edits, isLost };
}
