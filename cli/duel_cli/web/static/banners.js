// Notices about the whole tab: the server, a change that was not saved, a link and its rules.

import { address } from "./address.js";
import { $, fill, setText, words } from "./dom.js";
import { describe } from "./names.js";
import { capitalised } from "./notes.js";
import { connection } from "./socket.js";
import { announce, session, store } from "./state.js";

let unsaved = []; // Rows. They stay until the visitor has read of them.

export function refreshBanners() {
  const shown = {
    gone: connection.status === "gone",
    crowded: connection.status === "crowded",
    elsewhere: connection.status === "elsewhere",
    compiling: connection.isCompiling,
    saving: store.isSaving,
    behind: store.saved.is_behind && store.isWritable,
    linked: session.duel.rules && !session.rowOf("rules") && store.isWritable,
    "link-cut": address.fault === "cut",
    "link-newer": address.fault === "newer",
    "link-doubtful": address.fault === "doubtful",
  };
  for (const [id, isShown] of Object.entries(shown)) $(`#${id}`).hidden = !isShown;
}

/** A notice that stays until it is closed. */
export function notify(sentences) {
  if (sentences.length === 0) return;
  setText($("#notice span"), sentences.map(capitalised).join(" "));
  $("#notice").hidden = false;
}

store.onRefusal = ({ rows, faults }) => {
  unsaved.push(...rows);
  const what = describe(unsaved) || words.lastChange;
  const why = faults?.join(" ");
  notify([why ? fill(words.notSaved, { what, why }) : fill(words.notConfirmed, { what })]);
};

$("#notice button").onclick = () => {
  unsaved = [];
  $("#notice").hidden = true;
};
$("#linked button").onclick = () => session.choose({ rules: "rules" });
for (const id of ["link-cut", "link-newer", "link-doubtful"]) {
  $(`#${id} button`).onclick = () => {
    address.fault = undefined;
    announce();
  };
}
