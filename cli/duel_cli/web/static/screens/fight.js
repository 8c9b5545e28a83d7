// The Fight screen: a fight that is played, or one that is watched.

import { $, all, fill, recall, remember, setText } from "../dom.js";
import { SEATS } from "../logic/links.js";
import { same } from "../logic/tables.js";
import { Panel } from "../panel.js";
import { showPicker } from "../picker.js";
import { announce, duelQuestion, session, store } from "../state.js";
import { drawScene } from "./stage.js";

const TURN_MS = 1400;
const SEEDS = 1_000_000; // Few enough to type.
const MOST_MOVES = 1000;

const buttons = all(".moves button");
let begunFor; // The sheets that were on the screen when this fight began.
let terms; // The duel, who plays the opponent, and the dice; or nothing, if there can be no fight.
let moves = []; // The visitor's, or null in a fight that is watched.
let scenes = [];
let place = 0; // Of the scene that shows.
let timer;

const isOver = () => Boolean(scenes.at(-1)?.verdict);

const fight = new Panel("scenes", {
  question: () => terms && { terms, moves },
  alsoSend: () => ({ seen: scenes.length }),
  onAnswer: takeScenes,
});
const advice = new Panel("advice", {
  question: () => {
    const isWanted = fight.answer && moves && (isOver() || $("#hints").checked);
    return isWanted ? { terms, moves } : undefined;
  },
  isFleeting: true,
});

export function refresh() {
  const duel = duelQuestion();
  $("#fight-screen .no-heroes").hidden = Boolean(duel);
  $("#fight-screen .controls").hidden = !duel;
  for (const seat of duel ? SEATS : []) showPicker($(`#fight-${seat}`), seat);
  if (!same(session.sheets(), begunFor)) begin(resumed() ?? { moves: [] });
  $("#stage").hidden = !terms;
  $("#stage").classList.toggle("empty", scenes.length === 0);
  fight.follow();
  advice.follow();
  showHint(advice.answer?.hint);
}

export function leave() {
  setGoing(false);
  advice.pause();
}

/** The fight that a reload or a change of language has interrupted, if it was of this duel. */
function resumed() {
  const kept = begunFor ? undefined : recall("fight");
  if (!kept || !same(kept.sheets, session.sheets())) return undefined;
  $("#against").value = kept.against;
  $("#seed").value = kept.typed;
  $("#hints").checked = kept.hints;
  return kept;
}

/** `from` has the `moves` to start with, and may have the `seed`. */
function begin(from) {
  const duel = duelQuestion();
  begunFor = session.sheets();
  const typed = $("#seed").value.replace(/\s/g, "");
  const isValid = /^\d*$/.test(typed);
  $("#bad-seed").hidden = isValid;
  $("#seed").ariaInvalid = isValid ? null : "true";
  const seed = from.seed ?? (typed ? Number(typed) : Math.floor(SEEDS * Math.random()));
  terms = duel && isValid ? { duel, against: $("#against").value, seed } : undefined;
  moves = from.moves;
  scenes = [];
  setGoing(false);
  fight.clear();
  setText($("#dice"), fill($("#dice").dataset.words, { seed }));
}

function restart({ isWatched = !moves } = {}) {
  begin({ moves: isWatched ? null : [] });
  announce();
}

function takeScenes(answer) {
  scenes = [...scenes.slice(0, answer.seen), ...answer.scenes];
  $("#fight-rules").hidden = answer.rules.length === 0;
  $("#fight-rules span").textContent = answer.rules.join(" ");
  $("#place").max = scenes.length - 1;
  show(moves ? scenes.length - 1 : 0);
  setGoing(!moves);
}

function choose(move) {
  const canMove = moves && scenes.length > 0 && !isOver() && moves.length < MOST_MOVES;
  if (!canMove || !store.isWritable) return;
  moves = [...moves, move];
  announce();
}

function show(wanted) {
  place = Math.max(0, Math.min(scenes.length - 1, wanted));
  const hadFocus = $("#moves").contains(document.activeElement);
  drawScene(scenes, place);
  $("#moves").hidden = !moves || isOver();
  // Not to a button, which one more Enter would press.
  if (hadFocus && isOver()) $("#stage").focus({ preventScroll: true });
  $("#reel").hidden = Boolean(moves);
  $("#place").value = place;
  if (place === scenes.length - 1) setGoing(false);
}

function showHint(hint) {
  setText($("#hint-words"), hint?.words ?? "");
  buttons.forEach((button, move) => {
    const isBest = hint?.move === move;
    button.classList.toggle("best", isBest);
    setText($("small", button), (isBest ? "★ " : "") + (hint?.wins[move] ?? ""));
  });
}

function setGoing(isGoing) {
  clearInterval(timer);
  timer = isGoing ? setInterval(() => show(place + 1), TURN_MS) : undefined;
  $("#pause").textContent = $("#pause").dataset[isGoing ? "going" : "paused"];
}

function showByHand(wanted) {
  setGoing(false);
  show(wanted);
}

/** The keys of the moves work everywhere but in Dice, even in a list that has just been used. */
function onKey(event) {
  const isHeld = event.ctrlKey || event.metaKey || event.altKey;
  if ($("#fight-screen").hidden || isHeld || event.target.matches("#seed, option")) return;
  const key = event.key.toLowerCase();
  const move = buttons.findIndex((button, n) => [button.dataset.key, `${n + 1}`].includes(key));
  const way = { arrowleft: -1, arrowright: 1 }[key];
  if (move >= 0) {
    event.preventDefault();
    choose(move);
  } else if (way && !moves && scenes.length > 0 && !event.target.matches("select, #place")) {
    showByHand(place + way);
  }
}

addEventListener("keydown", onKey);
addEventListener("pagehide", () => {
  if (!terms) return;
  const settings = { against: terms.against, typed: $("#seed").value, hints: $("#hints").checked };
  remember("fight", { ...settings, sheets: begunFor, seed: terms.seed, moves });
});
buttons.forEach((button, move) => {
  button.onclick = () => choose(move);
});
$("#start-playing").onclick = () => {
  restart({ isWatched: false });
  focusStage();
};
$("#start-watching").onclick = () => restart({ isWatched: true });
$("#against").onchange = () => restart();
$("#seed").onchange = () => restart();
$("#seed").addEventListener("keydown", ({ key }) => key === "Enter" && focusStage());
$("#hints").onchange = announce;
$("#back").onclick = () => showByHand(place - 1);
$("#forward").onclick = () => showByHand(place + 1);
$("#place").oninput = ({ target }) => showByHand(Number(target.value));
$("#pause").onclick = () => {
  const isGoing = !timer;
  if (isGoing && place === scenes.length - 1) show(0);
  setGoing(isGoing);
};

/** By the next frame it shows, unless Dice has a mistake. */
function focusStage() {
  requestAnimationFrame(() => $("#stage").focus({ preventScroll: true }));
}
