// A place for the answer to one question.
//
// An answer is kept with the question that it was asked for. It shows as current only while that is
// the question on the screen. Otherwise it is dimmed, cannot be applied, and can be asked again.

import { $, all, isNarrow, numeral, setText, words } from "./dom.js";
import { same } from "./logic/tables.js";
import { showNotes } from "./notes.js";
import { send, stop } from "./socket.js";
import { announce, store } from "./state.js";

export const panels = [];

export class Panel {
  #name;
  #options;
  // Each of these has the `question` that it is about, so it can be told whether it still holds.
  #job; // What is under way, with its `progress`.
  #answered; // The last `answer`. It outlasts jobs that fail, and is current again after an undo.
  #ended; // The last job to end: its `reply`, which is null if the server went, or `isCancelled`.

  /**
   * @param name Of the question, and of the panel's element.
   * @param options.question Gives the question that is on the screen, or nothing.
   * @param options.alsoSend Gives more data for the server, which is no part of the question.
   * @param options.hasCharts Whether the server must know if the screen is narrow.
   * @param options.isQueued Whether its screen will ask it when its turn comes.
   * @param options.isFleeting Whether an outdated answer vanishes, where others are dimmed.
   * @param options.onAnswer Called with each answer, after it is drawn.
   */
  constructor(name, options) {
    this.root = $(`#${name}`);
    this.#name = name;
    this.#options = options;
    this.$("[data-cancel]").onclick = () => this.#cancel();
    this.$("[data-again]").onclick = () => this.ask();
    panels.push(this);
  }

  $(selector) {
    return $(selector, this.root);
  }

  get isBusy() {
    return Boolean(this.#job);
  }

  /** Whether it has anything to show: work, an answer, or why there is none. */
  get isUsed() {
    return Boolean(this.#job ?? this.#answered ?? this.#ended);
  }

  /** The answer to the question on the screen, or nothing. */
  get answer() {
    return this.#isCurrent(this.#answered) ? this.#answered.answer : undefined;
  }

  /** The question of the last answer, which may be outdated. */
  get answeredQuestion() {
    return this.#answered?.question;
  }

  /** Whether the question on the screen is answered, or is being worked on. */
  get isUpToDate() {
    return [this.#answered, this.#job].some((each) => this.#isCurrent(each));
  }

  /** Whether that question has not been tried. One that the server never answered has not. */
  get needsAsking() {
    const hasEnded = this.#isCurrent(this.#ended) && (this.#ended.reply || this.#ended.isCancelled);
    return Boolean(store.isWritable && this.#options.question()) && !this.isUpToDate && !hasEnded;
  }

  /** What is wrong with the question's cells, by row and then by field. */
  get faultyCells() {
    return this.#reply?.cells ?? {};
  }

  /** Ask the question on the screen. Promises its answer, or nothing. */
  async ask() {
    const { question, alsoSend, hasCharts } = this.#options;
    const job = { question: question() };
    if (!job.question) return undefined;
    stop(this.#name);
    this.#job = job;
    announce();
    const data = { ...job.question, ...alsoSend?.(), ...(hasCharts && { narrow: isNarrow() }) };
    const reply = await send(this.#name, data, (progress) => {
      const isFirst = !job.progress;
      job.progress = progress;
      if (isFirst) announce();
      else this.#showWork();
    });
    if (job !== this.#job) return undefined;
    this.#job = undefined;
    this.#ended = { question: job.question, reply };
    if (reply?.answer) {
      this.#answered = { question: job.question, answer: reply.answer, reply };
      this.draw(reply.answer);
      this.#options.onAnswer?.(reply.answer);
    }
    announce();
    return reply?.answer;
  }

  /** For a panel that follows the screen by itself. */
  follow() {
    this.dropOldJob();
    if (this.needsAsking) this.ask();
  }

  /** Stop working on a question that has left the screen. */
  dropOldJob() {
    if (!this.#isCurrent(this.#job)) this.pause();
  }

  /** Stop, so that something else gets the cores. It will need asking again. */
  pause() {
    if (!this.#job) return;
    this.#job = undefined;
    stop(this.#name);
    announce();
  }

  /** Forget everything. */
  clear() {
    if (!this.isUsed) return;
    this.pause();
    this.#answered = undefined;
    this.#ended = undefined;
    this.draw({});
    announce();
  }

  /** A button that acts on the answer, and only ever on a current one. */
  onClick(selector, act) {
    this.$(selector).onclick = () => this.answer && act(this.answer);
  }

  /** Show how the panel stands with the question on the screen. */
  refresh() {
    const isOutdated = !this.answer;
    const tried = [this.#job, this.#answered, this.#ended];
    if (this.#options.isFleeting && !tried.some((each) => this.#isCurrent(each))) this.clear();
    this.root.classList.toggle("outdated", isOutdated);
    this.root.ariaBusy = this.isBusy;
    for (const extras of all(".extras", this.root)) extras.disabled = isOutdated;
    showNotes(this.$(".notes"), this.#reply ?? undefined);
    this.#showWork();
  }

  draw({ html = "", more = "" }) {
    // The server's templates have escaped these.
    this.$(".answer").innerHTML = html;
    this.$(".more div").innerHTML = more;
    this.$(".more").hidden = !more;
    for (const extras of all(".extras", this.root)) extras.hidden = !html;
  }

  /** Whose notes hold. The last ones stay for a moment, or they would flicker under typing. */
  get #reply() {
    if (this.#isCurrent(this.#job)) return this.#job.progress ? undefined : this.#ended?.reply;
    return [this.#answered, this.#ended].find((each) => this.#isCurrent(each))?.reply;
  }

  #isCurrent(asked) {
    return Boolean(asked) && same(asked.question, this.#options.question());
  }

  #cancel() {
    this.#ended = { question: this.#job?.question, isCancelled: true };
    this.pause();
  }

  #showWork() {
    const { label, share } = this.#job?.progress ?? {};
    const hasFaultyCells = Object.keys(this.faultyCells).length > 0;
    const isOffered = this.isUsed && !this.isUpToDate && !hasFaultyCells;
    const canAsk = isOffered && Boolean(this.#options.question());
    const hadFocus = this.$(".work").contains(document.activeElement);
    const isWaiting = this.#options.isQueued && !this.isUsed;
    this.$(".work").hidden = !(this.isBusy || canAsk || isWaiting);
    this.$("[data-cancel]").hidden = !this.isBusy;
    this.$("[data-again]").hidden = !canAsk;
    if (hadFocus) (this.$(".work:not([hidden]) button:not([hidden])") ?? this.root).focus();

    const bar = this.$("progress");
    bar.hidden = !this.isBusy;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
    const done = share ? ` ${numeral(share, { style: "percent" })}` : "";
    const working = label ? label + done : words.working;
    let text = isWaiting ? words.waiting : working;
    if (canAsk) text = this.#isCurrent(this.#ended) ? words.stopped : words.outdated;
    if (canAsk && this.#reply?.faults) text = "";
    setText(this.$(".work span"), text);
  }
}

/** A panel that a button asks, in a box that shows once it has. */
export class Finding extends Panel {
  constructor(name, options) {
    super(name, options);
    this.box = this.root.closest(".box");
    $("[data-close]", this.box).onclick = () => this.clear();
  }

  ask() {
    this.box.hidden = false;
    this.box.scrollIntoView({ block: "nearest" });
    return super.ask();
  }

  draw(answer) {
    super.draw(answer);
    if (answer.html && this.answer) this.box.scrollIntoView({ block: "nearest" });
  }

  refresh() {
    super.refresh();
    this.box.hidden = !this.isUsed;
  }
}
