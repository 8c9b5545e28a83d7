// Small tools for the document. Users' text only ever goes in as text.

export const $ = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const settings = JSON.parse($("#settings").textContent);
export const words = JSON.parse($("#words").textContent);
export const language = document.documentElement.lang;

const NARROW = 600; // Pixels.

export const numeral = (value, options) => value.toLocaleString(language, options);
export const fill = (message, values) => message.replace(/\{(\w+)\}/g, (_, key) => values[key]);
export const clone = (id) => $(`#${id}`).content.firstElementChild.cloneNode(true);
export const isNarrow = () => innerWidth < NARROW;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setShare(bar, share) {
  bar.style.width = `${100 * share}%`;
}

/** It leaves an equal text alone, which a screen reader would read out again. */
export function setText(root, text) {
  if (root.textContent !== text) root.textContent = text;
}

/** What this tab has kept under a name, for this workspace. It outlives a reload. */
export function recall(name, storage = sessionStorage) {
  return JSON.parse(storage.getItem(`duel-env ${name} ${settings.workspace}`));
}

export function remember(name, value, storage = sessionStorage) {
  storage.setItem(`duel-env ${name} ${settings.workspace}`, JSON.stringify(value));
}
