// The faults and warnings of a reply. A faulty cell is named, and a click leads to it.

import { go } from "./address.js";
import { $, element } from "./dom.js";
import { fieldLabel, findRow, rowName } from "./names.js";

const MOST_CELLS = 12;

/** `cells` has what is wrong, by row and then by field. */
export function showNotes(root, { faults = [], warnings = [], cells = {} } = {}) {
  const places = Object.entries(cells).flatMap(([id, fields]) =>
    Object.keys(fields).map((field) => ({ id, field, label: placeLabel(id, field) })),
  );
  const content = JSON.stringify([faults, warnings, places]);
  if (root.dataset.content === content) return;
  root.dataset.content = content;

  const boxes = [];
  if (faults.length > 0) boxes.push(box("fault", faults));
  boxes[0]?.append(...places.slice(0, MOST_CELLS).flatMap((place) => [" ", placeButton(place)]));
  if (places.length > MOST_CELLS) boxes[0].append(" …");
  if (warnings.length > 0) boxes.push(box("warning", warnings));
  root.replaceChildren(...boxes);
}

/** A message may start with a file's name or a hero's, which keeps its case. */
export function capitalised(text) {
  return text.replace(/^\p{Ll}(?=[\p{Ll}’']* [^:])/u, (letter) => letter.toUpperCase());
}

function box(className, lines) {
  return element("p", { className }, lines.map(capitalised).join("\n"));
}

function placeLabel(id, field) {
  const name = rowName(id, findRow(id).cells ?? {});
  const label = fieldLabel(field);
  return label ? `${name} (${label})` : name;
}

function placeButton({ id, field, label }) {
  const onclick = () => {
    const { screen } = findRow(id);
    go(screen);
    // By the next frame the screen is drawn.
    requestAnimationFrame(() => {
      const cell = $(`#${screen}-screen [data-row="${id}"] [data-field="${field}"]`);
      if (!cell) return;
      cell.closest("details")?.setAttribute("open", "");
      cell.closest(".cell").classList.add("wanted");
      ($("input, select", cell) ?? cell).focus();
      cell.closest(".cell").classList.remove("wanted");
      cell.scrollIntoView({ block: "center" });
    });
  };
  return element("button", { type: "button", className: "quiet place", onclick }, label);
}
