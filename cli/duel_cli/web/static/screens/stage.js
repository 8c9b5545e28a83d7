// Drawing one scene of a fight, and the story up to it.

import { $, all, element, numeral, setShare } from "../dom.js";

const TURNS_TOLD = 60;

export function drawScene(scenes, place) {
  const scene = scenes[place];
  $("#turn").textContent = scene.title;
  $("#verdict").textContent = scene.verdict ?? "";
  $("#said").textContent = scene.lines.join(" ");
  all(".fighter").forEach((root, seat) => {
    drawSide(root, scene.sides[seat]);
  });
  const told = scenes.slice(0, place + 1).filter((each) => each.lines.length > 0);
  $("#story").replaceChildren(...told.slice(-TURNS_TOLD).reverse().map(storyItem));
}

function storyItem({ title, lines }) {
  return element("li", {}, element("b", {}, title), element("span", {}, lines.join(" ")));
}

function drawSide(root, side) {
  root.classList.toggle("winner", side.wins);
  $("h3", root).textContent = side.name;
  for (const gauge of ["life", "mana"]) {
    const [value, most] = side[gauge];
    $(`.${gauge} b`, root).textContent = `${numeral(value)} / ${numeral(most)}`;
    setShare($(`.${gauge} i`, root), value / most);
  }
  $(".life em", root).textContent = side.lost ? `−${numeral(side.lost)}` : "";
  const conditions = side.conditions.map((text) => chip(text, "condition"));
  $(".chips", root).replaceChildren(...side.powers.map(powerChip), ...conditions);
  const [move, moveName] = side.move ?? [];
  $(".played", root).className = `played move${move}`;
  $(".played b", root).textContent = moveName ?? "";
  const [rolled, faces] = side.die ?? [];
  $(".die", root).hidden = !side.die;
  $(".die", root).textContent = side.die ? `${rolled} / d${faces}` : "";
}

function powerChip({ label, fired, held }) {
  if (fired) return chip(label, "fired");
  return chip(label, held ? "" : "forgotten");
}

function chip(text, kind) {
  return element("span", { className: `chip ${kind}` }, text);
}
