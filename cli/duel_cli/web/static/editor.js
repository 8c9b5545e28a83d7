// Cells that edit a row of the store in place, and show their own faults.

import { $, all, clone, element, fill, settings, toast, words } from "./dom.js";
import * as store from "./store.js";

const LONG_STEP = 10;
const BROWSING = /^(Arrow.*|Page.*|Home|End|\p{L})$/u;

export const powersOf = (cells) => (cells.powers ?? "").split(", ").filter(Boolean);

export class Editor {
  /** `defaults` are shown for the cells that the row lacks. */
  constructor(root, defaults = {}) {
    Object.assign(this, { root, defaults, inputs: all("[data-field]", root) });
    root.addEventListener("input", ({ target }) => {
      if (target.dataset.field) this.#set(target.dataset.field, target.value);
    });
    root.addEventListener("keydown", (event) => {
      const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!way || event.target.inputMode !== "numeric") return;
      event.preventDefault();
      this.#step(event.target, way * (event.shiftKey ? LONG_STEP : 1));
    });
    for (const button of all("[data-step]", root)) {
      button.onclick = () => this.#step($("input", button.parentElement), +button.dataset.step);
    }
    const adder = $(".chip.add", root);
    adder?.addEventListener("keydown", (event) => {
      // On a closed list, these keys would pick a power, and so add it.
      if (!adder.showPicker || event.ctrlKey || event.metaKey || !BROWSING.test(event.key)) return;
      event.preventDefault();
      adder.showPicker();
    });
    adder?.addEventListener("change", () => {
      this.#set("powers", [...powersOf(this.cells), adder.value].join(", "));
      adder.value = "";
    });
  }

  get cells() {
    return { ...this.defaults, ...store.cellsOf(this.table, this.id) };
  }

  /** Cells that differ from `before` stand out. */
  show(table, id, before) {
    Object.assign(this, { table, id });
    const cells = this.cells;
    for (const input of this.inputs) {
      const { field } = input.dataset;
      const text = cells[field] ?? "";
      if (field === "powers") this.#showPowers(input, cells);
      else if (input.value !== text) input.value = text;
      if (input.selectedIndex < 0) input.selectedIndex = 0;
      input.classList.toggle("changed", Boolean(before) && text !== (before[field] ?? ""));
    }
  }

  /** `faults` are by row, and then by field. */
  mark(faults) {
    for (const input of this.inputs) {
      const [cell, fault] = [input.closest(".cell"), faults[this.id]?.[input.dataset.field]];
      if ($(".mistake", cell)?.textContent === fault) continue;
      $(".mistake", cell)?.remove();
      input.ariaInvalid = fault ? "true" : null;
      input.removeAttribute("aria-describedby");
      if (!fault) continue;
      const note = element("small", { className: "mistake", id: store.newId() }, fault);
      cell.append(note);
      input.setAttribute("aria-describedby", note.id);
      input.closest("details")?.setAttribute("open", "");
    }
  }

  #set(field, text) {
    store.edit([this.table, this.id, { [field]: text }]);
  }

  #step(input, by) {
    if (!/^\d+$/.test(input.value)) return;
    this.#set(input.dataset.field, String(Math.max(0, Number(input.value) + by)));
  }

  #showPowers(box, cells) {
    if (box.dataset.shown === (cells.powers ?? "")) return;
    box.dataset.shown = cells.powers ?? "";
    const [held, adder] = [powersOf(cells), $("select", box)];
    const chips = held.map((key, place) => {
      const [name, title] = Object.hasOwn(settings.powers, key) ? settings.powers[key] : [key, ""];
      const ariaLabel = fill(words.remove, { name });
      const onclick = () => {
        this.#set("powers", held.toSpliced(place, 1).join(", "));
        adder.focus();
      };
      return element("button", { type: "button", className: "chip", title, ariaLabel, onclick }, name);
    });
    for (const old of all("button", box)) old.remove();
    box.prepend(...chips);
    for (const option of adder.options) option.hidden = option.disabled = held.includes(option.value);
  }
}

/** An editor for each row of a table, from a template. */
export class Editors {
  constructor(root, table, template) {
    Object.assign(this, { root, table, template, editors: new Map() });
  }

  show() {
    const rows = store.rows(this.table);
    for (const [id, editor] of this.editors) {
      if (store.cellsOf(this.table, id)) continue;
      editor.root.remove();
      this.editors.delete(id);
    }
    for (const { id, cells } of rows) {
      const editor = this.editors.get(id) ?? this.#add(id);
      editor.show(this.table, id);
      const name = cells.name || $("[data-field=class_name] :checked", editor.root)?.text || "?";
      editor.root.ariaLabel = name;
      $("[data-remove]", editor.root).ariaLabel = fill(words.remove, { name });
    }
  }

  mark(faults) {
    for (const editor of this.editors.values()) editor.mark(faults);
  }

  #add(id) {
    const editor = new Editor(clone(this.template));
    $("[data-remove]", editor.root).onclick = () => {
      const { cells, root } = editor;
      $("[data-remove]", root.nextElementSibling ?? this.root)?.focus();
      store.edit([this.table, id, null]);
      toast(fill(words.removed, { name: root.ariaLabel }), () => store.edit([this.table, id, cells]));
    };
    this.root.append(editor.root);
    this.editors.set(id, editor);
    return editor;
  }
}
