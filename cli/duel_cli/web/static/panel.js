// A place for the answer to one question: its progress, its faults and its report.

import { $, all, element, numeral, same, setShare, words } from "./dom.js";
import { ask, stop } from "./socket.js";

const LONGEST_FIGURE = 6; // Past this it has words, as in "over 99.9%".

export class Panel {
  /** `onFaults` is told which cells are wrong, after every reply. */
  constructor(id, { question = id, onFaults = () => {} } = {}) {
    Object.assign(this, { root: $(`#${id}`), question, onFaults, turn: 0 });
    $("[data-cancel]", this.root)?.addEventListener("click", () => this.cancel());
  }

  $(selector) {
    return $(selector, this.root);
  }

  /** Whether it has been asked this, and has not been stopped since. */
  has(data) {
    return same(data, this.data);
  }

  /** The answer, or nothing after a fault or a newer question. */
  async ask(data) {
    const turn = ++this.turn;
    this.data = data;
    this.#setBusy(true);
    const reply = await ask(this.question, data, (progress) => this.#advance(progress));
    if (turn !== this.turn) return undefined;
    this.#setBusy(false);
    if (!reply) return (this.data = undefined);
    this.answer = reply.answer;
    this.root.classList.toggle("stale", !reply.answer);
    this.note(reply.faults ?? [], reply.warnings);
    this.onFaults(reply.cells ?? {});
    if (reply.answer) this.draw(reply.answer);
    return reply.answer;
  }

  draw({ html = "", more = "" }) {
    // The server's templates have escaped these.
    this.$(".answer").innerHTML = html;
    this.$(".more div").innerHTML = more;
    this.$(".more").hidden = !more;
    for (const extras of all(".extras", this.root)) extras.hidden = !html;
  }

  note(faults, warnings = []) {
    const box = (className, lines) =>
      lines.length ? [element("p", { className }, lines.map(capitalised).join("\n"))] : [];
    this.$(".notes").replaceChildren(...box("fault", faults), ...box("warning", warnings));
  }

  /** What it shows no longer answers the sheets. */
  cancel() {
    this.turn++;
    this.data = undefined;
    stop(this.question);
    this.#setBusy(false);
    this.root.classList.add("stale");
    this.onCancel?.();
  }

  clear() {
    this.cancel();
    this.answer = undefined;
    this.draw({});
    this.note([]);
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    this.root.ariaBusy = isBusy;
    if (!this.$(".work")) return;
    this.$(".work").hidden = !isBusy;
    this.#advance({});
  }

  #advance({ label, share }) {
    if (!this.$(".work")) return;
    if (share) this.$("progress").value = share;
    else this.$("progress").removeAttribute("value");
    const done = share ? ` ${numeral(share, { style: "percent" })}` : "";
    this.$(".work span").textContent = label ? label + done : words.working;
  }
}

/** The big figure. It shows the change since `mark` was last called. */
export class Odds extends Panel {
  mark() {
    this.before = this.data = undefined;
  }

  async follow(data) {
    if (this.data && same(data, this.followed)) return this.answer;
    this.followed = data;
    return this.ask({ ...data, before: this.before });
  }

  draw(answer) {
    this.before ??= answer.result;
    this.$(".caption").textContent = answer.caption;
    this.$(".figure").textContent = answer.wins;
    this.$(".figure").classList.toggle("long", answer.wins.length > LONGEST_FIGURE);
    this.$(".sure").textContent = `${answer.sure}. ${answer.note ?? ""}`;
    for (const [end, text] of Object.entries(answer.ends)) {
      setShare(this.$(`.split .${end}`), answer.result[end]);
      this.$(`.ends .${end}`).textContent = text;
    }
    if (!answer.change && this.$(".change").contains(document.activeElement)) this.root.focus();
    this.$(".change").hidden = !answer.change;
    Object.assign(this.$(".change b"), { textContent: answer.change, className: answer.way });
    this.onDraw(answer);
  }
}

/** A panel in a box that shows only once it is asked, and closes when it is cancelled. */
export class Finding extends Panel {
  ask(data) {
    this.root.parentElement.hidden = false;
    this.root.parentElement.scrollIntoView({ block: "nearest" });
    return super.ask(data);
  }

  draw(answer) {
    super.draw(answer);
    this.root.parentElement.scrollIntoView({ block: "nearest" });
  }

  onCancel() {
    this.root.parentElement.hidden = true;
  }
}

// A message may start with a file's name or a hero's, which keeps its case.
const capitalised = (text) => text.replace(/^\p{Ll}(?=[\p{Ll}’']* [^:])/u, (c) => c.toUpperCase());
