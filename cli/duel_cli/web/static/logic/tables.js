// Tables of rows by id, and the edits that change them. They are the server's `tables.py`.

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const newId = () => `r${crypto.randomUUID().slice(-12)}`;

export const setCells = (table, id, cells) => ({ action: "set", table, id, cells });
export const addRow = (table, id, cells) => ({ action: "add", table, id, cells });
export const removeRow = (table, id) => ({ action: "remove", table, id });

export function rowsOf(tables, table) {
  return Object.entries(tables[table] ?? {}).map(([id, cells]) => ({ id, cells }));
}

/** The cells of a row, or nothing if it is not there. */
export function cellsOf(tables, table, id) {
  const rows = tables[table] ?? {};
  return Object.hasOwn(rows, id) ? rows[id] : undefined;
}

/** New tables, after the edits. An edit of a row that is not there does nothing. */
export function applyEdits(tables, edits) {
  const changed = { ...tables };
  for (const { action, table, id, cells, place } of edits) {
    const rows = Object.entries(changed[table] ?? {});
    const index = rows.findIndex(([own]) => own === id);
    if (action === "add" && index < 0) {
      rows.splice(place ?? rows.length, 0, [id, cells]);
    } else if (action === "remove" && index >= 0) {
      rows.splice(index, 1);
    } else if (action === "set" && index >= 0) {
      const merged = Object.entries({ ...rows[index][1], ...cells });
      rows[index] = [id, Object.fromEntries(merged.filter(([, text]) => text !== null))];
    }
    changed[table] = Object.fromEntries(rows);
  }
  return changed;
}

/** The fields in which two rows differ. An empty cell is the same as none. */
export function differingFields(one, other) {
  const fields = Object.keys({ ...one, ...other });
  return fields.filter((field) => (one[field] ?? "") !== (other[field] ?? ""));
}

/**
 * The rows that differ between two sets of tables.
 * Each has its `table`, its `id`, and its cells `before` and `after`, where it exists.
 */
export function differences(before, after) {
  const found = [];
  for (const table of Object.keys({ ...before, ...after })) {
    for (const id of Object.keys({ ...before[table], ...after[table] })) {
      const old = cellsOf(before, table, id);
      const now = cellsOf(after, table, id);
      if (!old || !now || differingFields(old, now).length > 0) {
        found.push({ table, id, before: old, after: now });
      }
    }
  }
  return found;
}
