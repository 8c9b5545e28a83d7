// The Duel screen.

import { duelLink } from "../address.js";
import { $, all, clone, fill, setShare, setText, settings, words } from "../dom.js";
import { Editor } from "../editor.js";
import { SEATS } from "../logic/links.js";
import { same } from "../logic/tables.js";
import { rowName } from "../names.js";
import { Odds } from "../odds.js";
import { Finding, Panel } from "../panel.js";
import { showPicker } from "../picker.js";
import { announce, duelQuestion, session, shown } from "../state.js";
import { copy } from "../toast.js";
import { tell } from "../undo.js";
import { againstField, showField } from "./field.js";

const PAUSE_MS = 500; // In the typing, before the slower questions start.

const editorOf = (root, part) =>
  new Editor(root, part, (cells, how) => session.set({ [part]: cells }, how));
const cards = Object.fromEntries(SEATS.map((seat) => [seat, editorOf($(`#${seat}-card`), seat)]));
const rules = editorOf($("#rules"), "rules");

const about = (duel, more) => duel && { duel, ...more };
const odds = new Odds("odds", {
  question: () => about(duelQuestion(), { start: duelQuestion(session.start) }),
  changes: () => session.changes,
  revert: () => session.revert(),
  onAnswer: (answer) => {
    oddsTime = Date.now();
    showMixes(answer);
  },
});
const chain = new Finding("best_chain", {
  question: () => about(againstField(duelQuestion())),
  onAnswer: (answer) => {
    chain.$("[data-apply]").hidden = !answer.is_new;
  },
});
const playbook = new Finding("playbook", { question: () => about(duelQuestion()) });

// These follow by themselves, one at a time, in the order in which they are read.
const explain = new Panel("explain", {
  question: () => about(duelQuestion()),
  hasCharts: true,
  isQueued: true,
});
const sweep = new Panel("sweep", {
  question: () => about(duelQuestion(), { stat: $("#swept").value }),
  hasCharts: true,
  isQueued: true,
});
const upgrades = new Panel("upgrades", {
  question: () => about(againstField(duelQuestion())),
  hasCharts: true,
  isQueued: true,
  onAnswer: ({ offers }) => upgrades.$(".offers").replaceChildren(...offers.map(offerItem)),
});
const studies = [explain, sweep, upgrades];

let oddsTime = 0; // When the odds last came.
let timer;

export function refresh() {
  const duel = duelQuestion();
  $("#duel-screen .no-heroes").hidden = Boolean(duel);
  for (const part of all("#duel-screen .needs-heroes")) part.hidden = !duel;
  for (const panel of studies) panel.dropOldJob(); // First, so that the odds get the cores.
  odds.follow();
  showRules();
  if (!duel) return;
  for (const seat of SEATS) showCard(seat);
  showField();
  scheduleStudies();
}

export function leave() {
  clearTimeout(timer);
  for (const panel of studies) panel.pause();
}

/** The odds, and what the visitor has asked for, get the cores first. */
function scheduleStudies() {
  clearTimeout(timer);
  if (!odds.answer || [chain, playbook, ...studies].some((panel) => panel.isBusy)) return;
  const askNext = () => studies.find((panel) => panel.needsAsking)?.ask();
  timer = setTimeout(askNext, oddsTime + PAUSE_MS - Date.now());
}

function find(panel) {
  leave();
  panel.ask();
}

function showCard(seat) {
  const card = cards[seat];
  const { cells } = session.duel[seat];
  card.show(cells, { display: shown, before: session.start[seat]?.cells });
  card.mark(odds.faultyCells);
  showPicker($("[data-pick]", card.root), seat);

  const note = $(".guest", card.root);
  note.hidden = Boolean(session.rowOf(seat));
  const namesake = session.counterpart(seat);
  const isCopy =
    namesake && same(session.sheets(), session.sheets({ ...session.duel, [seat]: namesake }));
  const sentence = isCopy ? words.isCopy : namesake ? words.differs : words.isGuest;
  setText($("span", note), fill(sentence, { name: rowName(seat, namesake?.cells ?? cells) }));
  setText($("[data-keep]", note), namesake ? words.replaceIt : words.addIt);
  $("[data-keep]", note).hidden = Boolean(isCopy);
  const isMirror = isCopy && Object.values(session.rows).includes(namesake.row);
  $("[data-use]", note).hidden = !namesake || isMirror;
}

function showRules() {
  const count = Object.keys(session.rules).length;
  rules.show(
    { ...settings.defaultRules, ...session.duel.rules?.cells },
    {
      before: settings.defaultRules,
    },
  );
  rules.mark(odds.faultyCells);
  Object.assign($("#rules .count"), { textContent: count, hidden: count === 0 });
}

function showMixes({ mixes }) {
  SEATS.forEach((seat, place) => {
    const bars = all(".mix i", cards[seat].root);
    const labels = all(".mix-words span", cards[seat].root);
    mixes[place].forEach(([share, textContent], move) => {
      setShare(bars[move], share);
      Object.assign(labels[move], { textContent, hidden: !share });
    });
  });
}

/** An upgrade's figure is on its best chain, which the visitor may take with it or not. */
function offerItem({ change, shift, cells }) {
  const { behaviour, ...upgrade } = cells;
  const item = clone("offer");
  $("b", item).textContent = change;
  $(".worth", item).textContent = shift;
  $("code", item).textContent = behaviour ?? "";
  $(".needs", item).hidden = !behaviour;
  $("[data-both]", item).hidden = !behaviour;
  $("[data-alone]", item).textContent = behaviour ? words.applyAlone : words.apply;
  $("[data-both]", item).onclick = () => upgrades.answer && editHero(cells);
  $("[data-alone]", item).onclick = () => upgrades.answer && editHero(upgrade);
  return item;
}

function editHero(cells) {
  tell(session.set({ hero: cells }));
  odds.root.focus();
}

for (const seat of SEATS) {
  const { root } = cards[seat];
  $("[data-keep]", root).onclick = () => tell(session.keep(seat));
  $("[data-use]", root).onclick = () => session.choose({ [seat]: session.counterpart(seat).row });
}
for (const found of [chain, playbook]) found.onClick("[data-copy]", ({ script }) => copy(script));
chain.onClick("[data-apply]", ({ script }) => {
  editHero({ behaviour: script });
  chain.clear();
});
$("#find-chain").onclick = () => find(chain);
$("#find-playbook").onclick = () => find(playbook);
$("#swap").onclick = () => session.swap();
$("#copy-link").onclick = () => copy(duelLink());
$("#default-rules").onclick = () => {
  const defaults = Object.keys(session.rules).map((name) => [name, settings.defaultRules[name]]);
  tell(session.set({ rules: Object.fromEntries(defaults) }));
};
$("#swept").onchange = announce;
