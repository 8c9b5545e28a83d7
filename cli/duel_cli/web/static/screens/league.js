// The League screen.

import { go } from "../address.js";
import { $ } from "../dom.js";
import { setCells } from "../logic/tables.js";
import { Panel } from "../panel.js";
import { announce, heroRows, session, store } from "../state.js";
import { tell } from "../undo.js";
import { Grid } from "./grid.js";

const question = () => ({ league: { heroes: heroRows(), rules: session.rules } });

/** A panel with a grid, whose cells open their duels. */
class Standings extends Panel {
  constructor(name, options) {
    super(name, { question, ...options });
    this.grid = new Grid(this.$(".grid"), (row, column) => this.#open(row, column));
  }

  draw(answer) {
    super.draw(answer);
    const names = this.answeredQuestion.league.heroes.map(({ id, cells }) => [
      id,
      cells.name.trim(),
    ]);
    this.grid.show({ ...answer.grid, names: Object.fromEntries(names) });
    this.$(".ranking").innerHTML = answer.ranking; // The server's templates have escaped it.
  }

  #open(row, column) {
    if (!this.answer) return;
    const cells = store.cells("heroes", row);
    const behaviour = this.answer.chains?.[row] ?? cells.behaviour;
    session.choose({ hero: { ...cells, behaviour }, opponent: column });
    go("duel");
  }
}

const written = new Standings("tournament");
const best = new Standings("best_chains", { hasCharts: true });
const balance = new Panel("balance", { question, hasCharts: true });
let view;

export function refresh() {
  view ??= best.isUsed ? best : written;
  $("#as-written").ariaPressed = view === written;
  $("#at-best").ariaPressed = view === best;
  written.root.hidden = view !== written;
  best.root.hidden = view !== best;
  if (view === written) written.follow();
}

function setView(panel) {
  view = panel;
  if (panel.needsAsking) panel.ask();
  announce();
}

best.onClick("[data-apply]", ({ chains }) => {
  const edits = Object.entries(chains).map(([id, behaviour]) =>
    setCells("heroes", id, { behaviour }),
  );
  tell(session.edit(edits));
  setView(written);
});
$("#as-written").onclick = () => setView(written);
$("#at-best").onclick = () => setView(best);
$("#judge").onclick = () => balance.ask();
$("#order").onchange = ({ target }) => {
  for (const panel of [written, best]) panel.grid.sort(target.value);
};
