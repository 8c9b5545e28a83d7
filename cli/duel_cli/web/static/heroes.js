// The Heroes screen.

import { $, all, words } from "./dom.js";
import { Editors } from "./editor.js";
import { download, load, onChosen, upload } from "./files.js";
import { Panel } from "./panel.js";
import * as store from "./store.js";

const table = new Editors($("#hero-rows"), "heroes", "hero-row");
const check = new Panel("check", { onFaults });
const [loading, saving] = [new Panel("load"), new Panel("download")];

const league = () => ({ heroes: store.rows("heroes") });

export function refresh() {
  table.show();
  $("#hero-count").textContent = store.rows("heroes").length;
  if (!check.has({ league: league() })) check.ask({ league: league() });
}

function onFaults(faults) {
  const wasMarked = $("#hero-rows .mistake");
  table.mark(faults);
  if (wasMarked && !$("#hero-rows .mistake") && document.activeElement.closest("#hero-rows")) {
    for (const panel of [loading, saving]) panel.note([]); // What they said has been mended.
  }
}

export const take = (file) => upload(loading, "heroes", file);

async function addPasted() {
  const file = new File([$("#pasted").value], words.pasted);
  if (await upload(loading, "heroes", file, "add")) showAdded($("#pasted"));
}

async function addNamed() {
  const count = store.rows("heroes").length + 1;
  const name = $("#new-name").value.trim() || `${words.newHero} ${count}`;
  if (await load(loading, { kind: "heroes", source: "name", name, how: "add" })) showAdded($("#new-name"));
}

function showAdded(source) {
  source.value = "";
  $("#hero-rows > :last-child input").focus();
}

onChosen($("#hero-file"), take);
for (const button of all("[data-reload]")) {
  button.onclick = () => {
    $("nav [href='#heroes']").click();
    load(loading, { kind: "heroes", source: "own file" });
  };
}
addEventListener("paste", (event) => {
  if ($("#heroes-screen").hidden || event.target.matches("input, textarea")) return;
  const [file] = event.clipboardData.files;
  const text = event.clipboardData.getData("text");
  if (!text) return void (file && take(file));
  $("#pasted").value = text;
  addPasted();
});
$("#add-pasted").onclick = addPasted;
$("#add-named").onclick = addNamed;
$("#new-name").onkeydown = ({ key }) => void (key === "Enter" && addNamed());
$("#load-roster").onclick = () => load(loading, { kind: "heroes", source: "built in" });
$("#download-heroes").onclick = () => download(saving, { league: league(), ending: $("#ending").value });
