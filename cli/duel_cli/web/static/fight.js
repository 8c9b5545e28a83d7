// The Fight screen: a fight that is played, or one that is watched.

import { $, all, element, fill, numeral, same, setShare } from "./dom.js";
import * as pair from "./pair.js";
import { Panel } from "./panel.js";

const TURN_MS = 1400;
const SEEDS = 1_000_000;
const TURNS_TOLD = 60;

const [play, watch] = [new Panel("play"), new Panel("watch")];
const buttons = all(".moves button");
let terms; // The duel, who plays the opponent, and the dice.
let moves; // The visitor's. A fight that is watched has none.
let scenes = [];
let isMoving = false;
let timer;

export function refresh() {
  pair.SEATS.forEach((seat) => pair.fillPicker($(`#fight-${seat}`), seat));
  if (!same(pair.duel(), terms?.duel) || !scenes.length) startPlaying();
}

export function leave() {
  setGoing(false);
}

function begin(ownMoves) {
  const typed = $("#seed").value.trim();
  const seed = typed || Math.floor(SEEDS * Math.random());
  [terms, moves, scenes] = [{ duel: pair.duel(), against: $("#against").value, seed }, ownMoves, []];
  setGoing(false);
  for (const panel of [play, watch]) panel.clear();
  $("#stage").hidden = !terms.duel;
  $("#stage").classList.add("empty");
  $("#dice").textContent = fill($("#dice").dataset.words, { seed });
  return Boolean(terms.duel);
}

function startPlaying() {
  if (begin([])) advance([]);
}

async function startWatching() {
  const answer = begin(undefined) && (await watch.ask(terms));
  if (!answer) return;
  scenes = answer.scenes;
  $("#place").max = scenes.length - 1;
  show(0);
  setGoing(true);
}

async function advance(next) {
  isMoving = true;
  const answer = await play.ask({ ...terms, moves: next, seen: scenes.length });
  isMoving = false;
  if (!answer) return;
  [moves, scenes] = [next, [...scenes, ...answer.scenes]];
  show(scenes.length - 1);
  advise();
}

async function advise() {
  showHint();
  if (!scenes.length || isMoving || !(scenes.at(-1).verdict || $("#hints").checked)) return;
  const answer = await play.ask({ ...terms, moves, seen: scenes.length, advice: true });
  if (answer && $("#hints").checked) showHint(answer.hint);
}

function choose(move) {
  if (moves && scenes.length && !scenes.at(-1).verdict && !isMoving) advance([...moves, move]);
}

function showHint(hint) {
  $("#hint-words").textContent = hint?.words ?? "";
  buttons.forEach((button, move) => {
    button.classList.toggle("best", hint?.move === move);
    $("small", button).textContent = (hint?.move === move ? "★ " : "") + (hint?.wins[move] ?? "");
  });
}

function show(place) {
  const scene = scenes[place];
  const hadFocus = $("#moves").contains(document.activeElement);
  $("#stage").classList.remove("empty");
  $("#moves").hidden = !moves || Boolean(scene.verdict);
  if (hadFocus && scene.verdict) $("#start-playing").focus({ preventScroll: true });
  $("#reel").hidden = Boolean(moves);
  $("#place").value = place;
  $("#turn").textContent = scene.title;
  $("#verdict").textContent = scene.verdict ?? "";
  $("#said").textContent = scene.lines.join(" ");
  all(".fighter").forEach((root, seat) => showSide(root, scene.sides[seat]));
  const told = scenes.slice(0, place + 1).slice(-TURNS_TOLD).filter((each) => each.lines.length);
  const item = (each) =>
    element("li", {}, element("b", {}, each.title), element("span", {}, each.lines.join(" ")));
  $("#story").replaceChildren(...told.reverse().map(item));
}

function showSide(root, side) {
  root.classList.toggle("winner", side.wins);
  $("h3", root).textContent = side.name;
  for (const gauge of ["life", "mana"]) {
    const [value, most] = side[gauge];
    $(`.${gauge} b`, root).textContent = `${numeral(value)} / ${numeral(most)}`;
    setShare($(`.${gauge} i`, root), value / most);
  }
  $(".life em", root).textContent = side.lost ? `−${numeral(side.lost)}` : "";
  const chip = (text, kind) => element("span", { className: `chip ${kind}` }, text);
  $(".chips", root).replaceChildren(
    ...side.powers.map((each) => chip(each.label, each.fired ? "fired" : each.held ? "" : "forgotten")),
    ...side.conditions.map((each) => chip(each, "condition")),
  );
  $(".played", root).className = `played move${side.move?.[0]}`;
  $(".played b", root).textContent = side.move?.[1] ?? "";
  $(".die", root).hidden = !side.die;
  $(".die", root).textContent = side.die ? `${side.die[0]} / d${side.die[1]}` : "";
}

function setGoing(isGoing) {
  clearInterval(timer);
  timer = isGoing ? setInterval(() => skip(1), TURN_MS) : undefined;
  $("#pause").textContent = $("#pause").dataset[isGoing ? "going" : "paused"];
}

function skip(by) {
  const place = Math.max(0, Math.min(scenes.length - 1, Number($("#place").value) + by));
  show(place);
  if (place === scenes.length - 1) setGoing(false);
}

function byHand(by) {
  setGoing(false);
  skip(by);
}

buttons.forEach((button, move) => (button.onclick = () => choose(move)));
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("select, input:not([type=checkbox])");
  if ($("#fight-screen").hidden || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const move = buttons.findIndex((button, n) => [button.dataset.key, `${n + 1}`].includes(key));
  const way = { arrowleft: -1, arrowright: 1 }[key];
  if (move >= 0) choose(move);
  else if (way && !moves && scenes.length) byHand(way);
});
$("#start-playing").onclick = startPlaying;
$("#start-watching").onclick = startWatching;
$("#against").onchange = $("#seed").onchange = () => (moves ? startPlaying() : startWatching());
$("#hints").onchange = advise;
$("#back").onclick = () => byHand(-1);
$("#forward").onclick = () => byHand(1);
$("#place").oninput = () => byHand(0);
$("#pause").onclick = () => {
  if (!timer && scenes[$("#place").value].verdict) show(0);
  setGoing(!timer);
};
