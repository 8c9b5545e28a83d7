// Bringing files in, and handing them back.

import { $, all, element, settings, words } from "./dom.js";
import * as store from "./store.js";

/** Whether it was loaded. The visitor is asked before any edit is replaced. */
export async function load(panel, request) {
  await store.save();
  let answer = await panel.ask(request);
  if (answer?.asks) {
    const how = await askHow(request.kind === "heroes" && request.source !== "own file");
    if (!how) panel.clear();
    answer = how && (await panel.ask({ ...request, how }));
  }
  if (answer) store.take(answer);
  return Boolean(answer);
}

export async function upload(panel, kind, file, how = "ask") {
  if (file.size > settings.largestFile) return panel.note([words.tooLarge]);
  const address = await new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result ?? "");
    reader.readAsDataURL(file);
  });
  const content = address.split("base64,")[1] ?? "";
  return load(panel, { kind, source: "upload", how, upload: { name: file.name, content } });
}

export function onChosen(input, take) {
  input.onchange = async () => {
    if (input.files.length) await take(input.files[0]);
    input.value = ""; // So that the same file can be chosen again.
  };
}

export async function download(panel, request) {
  const answer = await panel.ask(request);
  if (!answer) return;
  const href = `data:application/octet-stream;base64,${answer.content}`;
  element("a", { href, download: answer.name }).click();
}

function askHow(canAdd) {
  const dialog = $("#replacing");
  $("[value=add]", dialog).hidden = !canAdd;
  for (const button of all("button", dialog)) button.onclick = () => dialog.close(button.value);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
