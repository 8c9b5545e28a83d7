// Release 0.2.0 held edits in the browser while its server was away. They are saved now.

import { addRow, differences, removeRow, setCells } from "./tables.js";

/**
 * The `edits` for what that release held, and whether any of it `isLost`.
 * It held `[table, id, cells]`, where the cells were merged into the row, and null removed it.
 */
export function fromHeldEdits(held, tables) {
  const changed = structuredClone(tables);
  for (const [table, id, cells] of held.map((each) => each.edit)) {
    changed[table] ??= {};
    if (cells) changed[table][id] = { ...changed[table][id], ...cells };
    else delete changed[table][id];
  }
  const edits = [];
  let isLost = false;
  for (const { table, id, before, after } of differences(tables, changed)) {
    if (before && after) {
      const blanks = Object.fromEntries(Object.keys(before).map((field) => [field, null]));
      edits.push(setCells(table, id, { ...blanks, ...after }));
    } else if (before) {
      edits.push(removeRow(table, id));
    } else if (table === "settings" || isWholeRow(after)) {
      edits.push(addRow(table, id, after));
    } else {
      isLost = true;
    }
  }
  return { edits, isLost };
}

/** A new character or hero, and not a few cells of a row that has since gone. */
function isWholeRow(cells) {
  return Boolean(cells.class_name || (cells.name && cells.behaviour));
}
