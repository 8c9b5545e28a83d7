// The connection to the server. Every command is answered; of each question, only the latest.

import { language, settings } from "./dom.js";

const RETRY_MS = 1000;
const STATUS_BY_CODE = { 1013: "crowded", 4001: "elsewhere" };

const waiting = new Map(); // By the id of their message.
let socket;
let count = 0;

export const connection = {
  /** "connecting", "open", "gone", "crowded", or "elsewhere" if the server has another file. */
  status: "connecting",
  /** Told when the status or `isCompiling` changes. */
  onStatus: () => {},
  /** Told when the tables must be fetched: at the start, and after another tab's change. */
  onNews: () => {},

  get isCompiling() {
    return [...waiting.values()].some((asked) => asked.isCompiling);
  },
};

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket?of=${settings.workspace}&lang=${language}`);
  socket.onopen = () => connection.onNews();
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    setStatus(STATUS_BY_CODE[code] ?? "gone");
    for (const id of waiting.keys()) settle(id, null);
    setTimeout(reconnect, RETRY_MS);
  };
}

/** Promises the reply, or null if the server has gone. */
export function send(name, data, onProgress = () => {}) {
  if (socket.readyState !== WebSocket.OPEN) {
    // It may be closing. Until that is known, whoever follows the screen would ask for ever.
    if (connection.status === "open") setStatus("gone");
    return Promise.resolve(null);
  }
  const id = post({ name, data });
  return new Promise((resolve) => waiting.set(id, { name, resolve, onProgress }));
}

/** Stop a question. Its reply is then null. */
export function stop(name) {
  for (const [id, asked] of waiting) {
    if (asked.name !== name) continue;
    settle(id, null);
    post({ name });
  }
}

/** Firefox waits longer after each socket that fails, so none is opened before the server is back. */
async function reconnect() {
  const served = await fetch("/workspace")
    .then((response) => response.json())
    .catch(() => undefined);
  if (served === settings.workspace) {
    connect();
    return;
  }
  setStatus(served ? "elsewhere" : "gone");
  setTimeout(reconnect, RETRY_MS);
}

function post(message) {
  count += 1;
  // Half an emoji is no text, and the server would close the socket for it.
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  socket.send(JSON.stringify({ id: count, ...message }, wellFormed));
  return count;
}

function receive(message) {
  setStatus("open");
  const asked = waiting.get(message.id);
  if (message.changed) {
    connection.onNews();
  } else if (!message.progress) {
    settle(message.id, message);
  } else if (asked) {
    asked.onProgress(message.progress);
    if (message.progress.compiling && !asked.isCompiling) {
      asked.isCompiling = true; // It stays, or the notice would flicker.
      connection.onStatus();
    }
  }
}

function settle(id, reply) {
  waiting.get(id)?.resolve(reply);
  waiting.delete(id);
}

function setStatus(status) {
  if (status === connection.status) return;
  connection.status = status;
  connection.onStatus();
}
