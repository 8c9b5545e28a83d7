// Bringing files in, and handing them back.

import { $, all, element, settings, words } from "./dom.js";
import { differences } from "./logic/tables.js";
import { showNotes } from "./notes.js";
import { Panel } from "./panel.js";
import { announce, session, store } from "./state.js";
import { tell } from "./undo.js";

/** Loads heroes or teams, and shows what the server says of that until the tables next change. */
export class Loader {
  #root;
  #kind;
  #said; // The `notes`, and the `tables` that they are about.

  constructor(root, kind) {
    this.#root = root;
    this.#kind = kind;
  }

  refresh() {
    if (this.#said && differences(this.#said.tables, store.tables).length > 0) this.#said = null;
    showNotes(this.#root, this.#said?.notes);
  }

  /** Promises whether it was loaded. The visitor is asked before any work of theirs is replaced. */
  async load(request) {
    const before = store.tables;
    let reply = await session.load({ kind: this.#kind, ...request });
    if (reply?.answer?.asks) {
      const how = await askHow({
        canAdd: this.#kind === "heroes" && request.source !== "own file",
      });
      reply = how ? await session.load({ kind: this.#kind, ...request, how }) : {};
    }
    this.#say(reply ?? { faults: [words.needsServer] });
    if (reply?.answer) tell(differences(before, store.tables));
    return Boolean(reply?.answer);
  }

  async upload(file, how = "ask") {
    if (file.size > settings.largestFile) {
      this.#say({ faults: [words.tooLarge] });
      return false;
    }
    const content = await base64Of(file);
    return this.load({ source: "upload", how, upload: { name: file.name, content } });
  }

  /** Upload the files that are chosen in an input. */
  listenTo(input) {
    input.onchange = async () => {
      if (input.files.length > 0) await this.upload(input.files[0]);
      input.value = ""; // So that the same file can be chosen again.
    };
  }

  #say(notes) {
    this.#said = { notes, tables: store.tables };
    announce();
  }
}

/** A panel whose answer is a file, which the browser saves. */
export function downloadPanel(name, question) {
  const onAnswer = (file) => {
    const href = `data:application/octet-stream;base64,${file.content}`;
    element("a", { href, download: file.name }).click();
  };
  return new Panel(name, { question, onAnswer, isFleeting: true });
}

function base64Of(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result?.split("base64,")[1] ?? "");
    reader.readAsDataURL(file);
  });
}

function askHow({ canAdd }) {
  const dialog = $("#replacing");
  $("[value=add]", dialog).hidden = !canAdd;
  for (const button of all("button", dialog)) button.onclick = () => dialog.close(button.value);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}
