// A short message that goes away by itself.

import { $, words } from "./dom.js";

const BRIEF_MS = 4000;
const WITH_BUTTON_MS = 12_000;

let timer;
let holds = () => true;

/** `action` gets a button. The message also goes as soon as `isTrue` says no. */
export function toast(text, { action, label, isTrue = () => true } = {}) {
  const button = $("#toast button");
  $("#toast span").textContent = text;
  button.hidden = !action;
  button.textContent = label ?? "";
  button.onclick = action;
  holds = isTrue;
  $("#toast").classList.add("shown");
  clearTimeout(timer);
  timer = setTimeout(close, action ? WITH_BUTTON_MS : BRIEF_MS);
}

export function refreshToast() {
  if (!holds()) close();
}

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  toast(words.copied);
}

function close() {
  $("#toast").classList.remove("shown");
  $("#toast button").hidden = true;
}
