// The Duel screen.

import { $, all, clone, copy, isNarrow, same, setShare, settings } from "./dom.js";
import { Editor } from "./editor.js";
import * as pair from "./pair.js";
import { Finding, Odds, Panel } from "./panel.js";
import * as store from "./store.js";

const PAUSE_MS = 500; // In the typing, before the slower questions start.

const cards = pair.SEATS.map((seat) => new Editor($(`#${seat}-card`)));
const rules = new Editor($("#rules"), settings.defaultRules);
const odds = new Odds("odds", { onFaults: markFaults });
const [chain, playbook] = [new Finding("best_chain"), new Finding("playbook")];
const [explain, sweep, upgrades] = ["explain", "sweep", "upgrades"].map((id) => new Panel(id));
let start; // The duel as it was when its heroes were chosen.
let studied; // The duel that the slower questions are about.
let timer;

export async function refresh() {
  const duel = pair.duel();
  $("#no-heroes").hidden = Boolean(duel);
  $("#duel-screen .arena").hidden = $("#studies").hidden = !duel;
  showRules();
  if (!duel) return;
  if (pair.SEATS.some((seat) => start?.[seat].id !== duel[seat].id)) {
    start = duel;
    odds.mark();
  }
  pair.SEATS.forEach((seat, place) => showCard(cards[place], seat, duel[seat].id));
  for (const found of [chain, playbook]) {
    if (found.data && !same(apartFromChain(found.data.duel), apartFromChain(duel))) found.clear();
  }
  if (!same(duel, studied)) leave();
  studied = duel;
  if (!(await odds.follow({ duel }))) return;
  clearTimeout(timer);
  timer = setTimeout(study, PAUSE_MS);
}

/** Stop what no one has asked for. */
export function leave(isGone) {
  clearTimeout(timer);
  studied = undefined;
  for (const panel of [explain, sweep, upgrades]) if (!isGone || panel.isBusy) panel.cancel();
}

/** One at a time, in the order in which they are read. */
async function study() {
  const [duel, narrow] = [studied, isNarrow()];
  const asked = [[explain, {}], [sweep, { stat: $("#swept").value }], [upgrades, {}]];
  for (const [panel, more] of asked) {
    const data = { duel, narrow, ...more };
    if (!duel || !same(duel, studied) || chain.isBusy || playbook.isBusy) return;
    if (panel.has(data) && panel.isBusy) return;
    if (panel.has(data)) continue;
    const answer = await panel.ask(data);
    if (answer?.offers) upgrades.$(".offers").replaceChildren(...answer.offers.map(offerItem));
  }
}

/** What is asked for gets the cores first. */
async function find(panel) {
  for (const each of [explain, sweep, upgrades]) if (each.isBusy) each.cancel();
  await panel.ask({ duel: pair.duel() });
  study();
}

function showCard(card, seat, id) {
  const table = pair.tableOf(id);
  card.show(table, id, start[seat].cells);
  pair.fillPicker($("[data-pick]", card.root), seat);
  $(".guest", card.root).hidden = table !== "guests";
}

function showRules() {
  const count = Object.keys(pair.rules()).length;
  rules.show("settings", pair.rulesId(), settings.defaultRules);
  Object.assign($("#rules .count"), { textContent: count, hidden: !count });
}

function markFaults(faults) {
  for (const editor of [...cards, rules]) editor.mark({ ...faults, [rules.id]: faults.rules });
}

function offerItem({ change, gain, wins, cells }) {
  const item = clone("offer");
  $("b", item).textContent = change;
  $("small", item).textContent = `${wins} (${gain})`;
  $("button", item).onclick = () => editHero(cells);
  return item;
}

function editHero(cells) {
  store.edit([cards[0].table, cards[0].id, cells]);
  odds.root.focus();
}

function apartFromChain({ hero, ...rest }) {
  return { ...hero.cells, behaviour: "", rest };
}

odds.onDraw = ({ mixes }) =>
  cards.forEach(({ root }, place) => {
    const labels = all(".mix-words span", root);
    mixes[place].forEach(([share, textContent], move) => {
      setShare(all(".mix i", root)[move], share);
      Object.assign(labels[move], { textContent, hidden: !share });
    });
  });
odds.$("[data-revert]").onclick = () => {
  const sheets = pair.SEATS.map((seat) => start[seat]);
  const edits = sheets.map(({ id, cells }) => store.overwriting(pair.tableOf(id), id, cells));
  store.editWithUndo(...edits, ...pair.settingRules(start.rules));
};
for (const card of cards) {
  $("[data-keep]", card.root).onclick = () => {
    const { id, cells } = card;
    store.edit(["heroes", id, cells], ["guests", id, null]);
  };
}
for (const found of [chain, playbook]) found.$("[data-copy]").onclick = () => copy(found.answer.script);
chain.$("[data-apply]").onclick = () => editHero({ behaviour: chain.answer.script });
$("#find-chain").onclick = () => find(chain);
$("#find-playbook").onclick = () => find(playbook);
$("#swap").onclick = () => pair.choose({ hero: pair.ids().opponent, opponent: pair.ids().hero });
$("#copy-link").onclick = () => copy(`${location.origin}/#duel?${pair.query()}`);
$("#default-rules").onclick = () => store.editWithUndo(...pair.settingRules({}));
$("#swept").onchange = study;
