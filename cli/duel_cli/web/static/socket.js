// Asking the server. Of each question only the latest is ever answered.

import { $, language } from "./dom.js";

const RETRY_MS = 1000;
const TOO_MANY_TABS = 1013;

const waiting = new Map(); // By question.
let socket;
let count = 0;

export function connect(onOpen) {
  socket = new WebSocket(`ws://${location.host}/socket?lang=${language}`);
  socket.onopen = onOpen;
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    $("#crowded").hidden = code !== TOO_MANY_TABS;
    $("#gone").hidden = code === TOO_MANY_TABS;
    for (const question of waiting.keys()) settle(question, null);
    setTimeout(() => connect(onOpen), RETRY_MS);
  };
}

/** The reply, or null if it is asked again or stopped first, or if the server has gone. */
export function ask(question, data, onProgress = () => {}) {
  settle(question, null);
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve(null);
  const id = ++count;
  socket.send(JSON.stringify({ id, question, data }));
  return new Promise((resolve) => waiting.set(question, { id, resolve, onProgress }));
}

export function stop(question) {
  if (!waiting.has(question)) return;
  settle(question, null);
  socket.send(JSON.stringify({ id: ++count, question }));
}

function receive(message) {
  $("#gone").hidden = $("#crowded").hidden = true;
  for (const [question, asked] of waiting) {
    if (asked.id !== message.id) continue;
    if (!message.progress) return settle(question, message);
    asked.compiles ||= message.progress.compiling; // It stays, or the notice would flicker.
    asked.onProgress(message.progress);
    showCompiling();
  }
}

function settle(question, reply) {
  waiting.get(question)?.resolve(reply);
  waiting.delete(question);
  showCompiling();
}

function showCompiling() {
  $("#compiling").hidden = ![...waiting.values()].some((asked) => asked.compiles);
}
