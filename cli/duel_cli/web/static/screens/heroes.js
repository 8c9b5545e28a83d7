// The Heroes screen.

import { go } from "../address.js";
import { $, all, setText, words } from "../dom.js";
import { Editors } from "../editor.js";
import { downloadPanel, Loader } from "../files.js";
import { Panel } from "../panel.js";
import { announce, heroRows, store } from "../state.js";

const league = () => ({ heroes: heroRows() });

export const loader = new Loader($("#hero-loading"), "heroes");
const table = new Editors($("#hero-rows"), "heroes", "hero-row");
const check = new Panel("check", { question: () => ({ league: league() }) });
const saving = downloadPanel("download", () => ({ league: league(), ending: $("#ending").value }));

export function refresh() {
  check.follow();
  loader.refresh();
  table.show(check.faultyCells);
  setText($("#hero-count"), String(heroRows().length));
}

async function addPasted() {
  const file = new File([$("#pasted").value], words.pasted);
  if (await loader.upload(file, "add")) showAdded($("#pasted"));
}

async function addNamed() {
  if (store.isSaving) return; // Enter was pressed twice.
  const name = $("#new-name").value.trim() || unusedName();
  if (await loader.load({ source: "name", name, how: "add" })) showAdded($("#new-name"));
}

function unusedName() {
  const names = heroRows().map(({ cells }) => cells.name);
  let number = names.length + 1;
  while (names.includes(`${words.newHero} ${number}`)) number += 1;
  return `${words.newHero} ${number}`;
}

function showAdded(source) {
  source.value = "";
  $("#hero-rows > :last-child input").focus();
}

loader.listenTo($("#hero-file"));
for (const button of all("[data-reload]")) {
  button.onclick = () => {
    go("heroes");
    loader.load({ source: "own file" });
  };
}
addEventListener("paste", (event) => {
  if ($("#heroes-screen").hidden || event.target.matches("input, textarea")) return;
  const [file] = event.clipboardData.files;
  const text = event.clipboardData.getData("text");
  if (text) {
    $("#pasted").value = text;
    addPasted();
  } else if (file) {
    loader.upload(file);
  }
});
$("#add-pasted").onclick = addPasted;
$("#add-named").onclick = addNamed;
$("#new-name").addEventListener("keydown", ({ key }) => key === "Enter" && addNamed());
$("#load-roster").onclick = () => loader.load({ source: "built in" });
$("#download-heroes").onclick = () => saving.ask();
$("#ending").onchange = announce;
