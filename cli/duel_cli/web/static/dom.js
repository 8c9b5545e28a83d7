// Small tools for the document. Users' text only ever goes in as text.

export const $ = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const settings = JSON.parse($("#settings").textContent);
export const words = JSON.parse($("#words").textContent);
export const language = document.documentElement.lang;

const TOAST_MS = 3000;
const UNDO_MS = 15000;

export const numeral = (value, options) => value.toLocaleString(language, options);
export const fill = (message, values) => message.replace(/\{(\w+)\}/g, (_, key) => values[key]);
export const clone = (id) => $(`#${id}`).content.firstElementChild.cloneNode(true);
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const isNarrow = () => innerWidth < 600;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setShare(bar, share) {
  bar.style.width = `${100 * share}%`;
}

let toastTimer;

export function toast(text, undo) {
  const [box, button] = [$("#toast"), $("#toast button")];
  const close = () => {
    box.classList.remove("shown");
    button.hidden = true;
  };
  $("span", box).textContent = text;
  button.hidden = !undo;
  button.onclick = () => {
    undo();
    close();
  };
  box.classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(close, undo ? UNDO_MS : TOAST_MS);
}

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  toast(words.copied);
}
