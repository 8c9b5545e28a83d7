// The big figure of a duel or an encounter.

import { $, fill, setShare, setText, words } from "./dom.js";
import { describe } from "./names.js";
import { capitalised } from "./notes.js";
import { Panel } from "./panel.js";
import { tell } from "./undo.js";

const LONGEST_FIGURE = 6; // Letters. Past this it has words, as in "over 99.9%".

export class Odds extends Panel {
  #changes;

  /**
   * Beside a panel's options:
   * @param options.changes Gives the rows that differ from the start, which the odds compare with.
   * @param options.revert Puts those back, and returns them.
   */
  constructor(name, options) {
    super(name, options);
    this.#changes = options.changes;
    this.since = $(".since", this.root.closest(".arena"));
    $("[data-revert]", this.since).onclick = () => {
      tell(options.revert());
      this.root.focus({ preventScroll: true });
    };
  }

  refresh() {
    super.refresh();
    const changes = this.#changes();
    this.since.hidden = changes.length === 0;
    setText($("span", this.since), fill(words.changed, { what: describe(changes) }));
  }

  draw(answer) {
    this.$(".caption").textContent = answer.caption;
    this.$(".figure").textContent = answer.wins;
    this.$(".figure").classList.toggle("long", answer.wins.length > LONGEST_FIGURE);
    const sentences = [answer.draws, capitalised(`${answer.sure}.`), answer.note];
    this.$(".sure").textContent = sentences.filter(Boolean).join(" ");
    for (const [end, text] of Object.entries(answer.ends)) {
      setShare(this.$(`.split .${end}`), answer.result[end]);
      this.$(`.ends .${end}`).textContent = text;
    }
    this.$(".change").hidden = !answer.change;
    Object.assign(this.$(".change b"), { textContent: answer.change, className: answer.way });
  }
}
