// Rows, cells and changes, in words.

import { $, fill, numeral, words } from "./dom.js";
import { SEATS } from "./logic/links.js";
import { differingFields } from "./logic/tables.js";
import { session, shown, store } from "./state.js";

const MOST_LISTED = 3; // Rows. More are summed up.
const LONGEST_NAME = 40;
const FORMS = [$("#hero-row").content, $("#character").content, $("#fight-terms")];

/** What a cell is called, or nothing for a house rule. */
export function fieldLabel(field) {
  const selector = `[data-field="${CSS.escape(field)}"]`;
  const input = FORMS.map((form) => $(selector, form)).find(Boolean);
  return input?.closest(".cell").firstElementChild.textContent.toLowerCase();
}

export function rowName(id, cells) {
  if (id === "rules") return words.houseRules;
  if (id === "fight") return words.encounter;
  const name = (cells.class_name ? cells : shown(cells)).name?.trim();
  if (name) return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name;
  const option = `[data-field=class_name] [value="${CSS.escape(cells.class_name ?? "")}"]`;
  return $(option, $("#character").content)?.text ?? words.nameless;
}

/** The screen on which a row of a question is edited, and its cells. */
export function findRow(id) {
  if ([...SEATS, "rules"].includes(id)) return { screen: "duel", cells: session.duel[id]?.cells };
  if (store.cells("heroes", id)) return { screen: "heroes", cells: store.cells("heroes", id) };
  return { screen: "encounter", cells: store.cells("allies", id) ?? store.cells("enemies", id) };
}

/** Rows that differ, as `differences` lists them, in a phrase such as "Bioman (life, chain)". */
export function describe(rows) {
  const phrases = [...new Set(rows.map(describeRow))];
  if (phrases.length <= MOST_LISTED) return phrases.join(", ");
  if (!rows.some((row) => row.table === "heroes")) return words.encounter;
  if (rows.some((row) => !row.before || !row.after)) return words.heroTable;
  const fields = new Set(rows.flatMap(changedLabels));
  return withFields(fill(words.heroes, { count: numeral(rows.length) }), [...fields]);
}

function describeRow(row) {
  const { table, id, before, after } = row;
  const name = rowName(id, after ?? before);
  if (!before) return fill(words.adding, { name });
  if (!after) return fill(words.removing, { name });
  if (table === "duel" && before.name !== after.name) {
    return fill(words.inPlaceOf, { name, other: rowName(id, before) });
  }
  return withFields(name, changedLabels(row));
}

function changedLabels({ before, after }) {
  return differingFields(before, after).map(fieldLabel).filter(Boolean);
}

function withFields(name, labels) {
  return labels.length > 0 ? `${name} (${labels.join(", ")})` : name;
}
