import assert from "node:assert/strict";
import { test } from "node:test";
import { addRow, removeRow, setCells } from "../../../../cli/duel_cli/web/static/logic/tables.js";
import { ANN, BOB, CAT, FakeServer } from "./server.js";

const ZED = { name: "Zed", hp: "99", behaviour: "att(100%)" };
const lives = (session) => ["hero", "opponent"].map((seat) => session.sheets()[seat].hp);

test("a seat from the table edits its row, and a guest edits nothing else", async () => {
  const server = new FakeServer();
  const { session } = await server.openTab({
    hero: ANN,
    opponent: { ...BOB, hp: "18" },
    rules: {},
  });
  session.set({ hero: { hp: "1" } });
  // On its way it passes through the table's Bob, and must not take hold of him.
  for (const hp of ["180", "1800"]) session.set({ opponent: { hp } });
  await server.flush();
  assert.deepEqual(lives(session), ["1", "1800"]);
  assert.deepEqual(server.tables.heroes, { ann: { ...ANN, hp: "1" }, bob: BOB, cat: CAT });
});

test("with one hero in both seats, each is edited alone", async () => {
  const server = new FakeServer();
  const { session } = await server.openTab();
  session.choose({ opponent: "ann" });
  session.set({ hero: { hp: "1" } });
  assert.deepEqual(lives(session), ["1", "320"]);
  session.choose({ opponent: "ann" });
  session.set({ opponent: { hp: "2" } });
  await server.flush();
  assert.deepEqual([...lives(session), server.tables.heroes.ann.hp], ["1", "2", "1"]);
});

test("another tab's changes leave a duel as it is, and a refused edit stays in it", async () => {
  const server = new FakeServer();
  const first = await server.openTab();
  const second = await server.openTab();
  first.session.set({ hero: { hp: "1" }, rules: { armour_rounding: "up" } });
  second.session.set({ opponent: { hp: "2" } });
  await server.flush();
  assert.deepEqual(second.session.sheets(), {
    hero: ANN,
    opponent: { ...BOB, hp: "2" },
    rules: {},
  });
  assert.deepEqual(second.session.rows, { hero: null, opponent: null, rules: null });
  assert.equal(second.refusals.length, 1);
});

test("a hero whom another tab has renamed is still known by its row", async () => {
  const server = new FakeServer();
  const first = await server.openTab();
  const second = await server.openTab();
  first.session.set({ hero: { name: "Anna" } });
  second.store.fetch();
  await server.flush();
  assert.equal(second.session.counterpart("hero").cells.name, "Anna");
});

test("a link's rules never reach the visitor's own", async () => {
  const server = new FakeServer();
  const own = { armour_rounding: "up", critical_one_in: "3" };
  server.tables.settings.rules = own;
  const { session, travel } = await server.openTab({
    hero: ANN,
    opponent: BOB,
    rules: { critical_one_in: "9" },
  });
  session.set({ rules: { critical_one_in: "8" } });
  session.choose({ rules: "rules" });
  session.set({ hero: { hp: "1" } });
  session.revert();
  await server.flush();
  assert.deepEqual(session.sheets(), { hero: ANN, opponent: BOB, rules: own });
  for (let step = 0; step < 3; step += 1) await travel("undo");
  assert.deepEqual(session.rules, { critical_one_in: "8" });
  assert.deepEqual(server.tables.settings.rules, own);
});

test("a guest is kept in place of its namesake, or else as a new row", async () => {
  const server = new FakeServer();
  const weaker = { name: "Bob", hp: "5", behaviour: "att(100%)" };
  const { session, store } = await server.openTab({ hero: ZED, opponent: weaker, rules: {} });
  session.keep("hero");
  session.keep("opponent");
  await server.flush();
  const kept = store.rows("heroes").map(({ cells }) => [cells.name, cells.hp, cells.powers ?? ""]);
  assert.deepEqual(kept, [
    ["Ann", "320", ""],
    ["Bob", "5", ""],
    ["Cat", "650", ""],
    ["Zed", "99", ""],
  ]);
  assert.ok(session.rowOf("hero") && session.rowOf("opponent"));
});

test("a seat whose table is replaced takes the hero of its name, or else the usual one", async () => {
  const server = new FakeServer();
  const { session } = await server.openTab();
  const removals = ["ann", "bob", "cat"].map((id) => removeRow("heroes", id));
  session.edit([
    ...removals,
    addRow("heroes", "z", ZED),
    addRow("heroes", "b", { ...BOB, hp: "7" }),
  ]);
  assert.deepEqual(session.rows, { hero: "z", opponent: "b", rules: "rules" });
  assert.deepEqual(session.changes, []);
});

test("a reload takes the table's row for a seat that was bound to it", async () => {
  const server = new FakeServer();
  const sheets = { hero: { ...ANN, hp: "1" }, opponent: BOB, rules: {} };
  const { session } = await server.openTab(sheets, { hero: "ann", opponent: null, rules: "rules" });
  assert.deepEqual(lives(session), ["320", "180"]);
  assert.deepEqual(session.rows, { hero: "ann", opponent: null, rules: "rules" });
});

test("typing in a guest's cell is one step", async () => {
  const { session, travel } = await new FakeServer().openTab({
    hero: ZED,
    opponent: BOB,
    rules: {},
  });
  for (const hp of ["1", "12"]) session.set({ hero: { hp } }, { isTyping: true });
  session.set({ hero: { attack: "3" } }, { isTyping: true });
  await travel("undo");
  assert.deepEqual(session.sheets().hero, { ...ZED, hp: "12" });
  await travel("undo");
  assert.deepEqual(session.sheets().hero, ZED);
});

test("what was undone last is redone first", async () => {
  const server = new FakeServer();
  const { session, travel } = await server.openTab({ hero: ZED, opponent: BOB, rules: {} });
  session.set({ opponent: { hp: "1" } });
  await travel("undo");
  session.set({ hero: { hp: "2" } });
  await travel("undo");
  await travel("redo");
  assert.deepEqual(lives(session), ["2", "180"]);
});

test("an edit of a guest ends what could be redone", async () => {
  const server = new FakeServer();
  const { session, travel } = await server.openTab({ hero: ZED, opponent: BOB, rules: {} });
  session.set({ opponent: { hp: "1" } });
  await travel("undo");
  session.set({ hero: { hp: "2" } });
  assert.equal(session.preview("redo"), undefined);
});

test("a removed hero gives its seat to one who has none, and gets it back by an undo", async () => {
  const { session, travel } = await new FakeServer().openTab();
  session.edit([removeRow("heroes", "ann")]);
  assert.deepEqual(session.rows, { hero: "cat", opponent: "bob", rules: "rules" });
  await travel("undo");
  assert.deepEqual(session.rows, { hero: "ann", opponent: "bob", rules: "rules" });
  assert.equal(session.preview("undo"), undefined);
});

test("an edited guest that another link replaces can be got back", async () => {
  const { session, travel } = await new FakeServer().openTab({ hero: ZED, opponent: BOB });
  session.set({ hero: { hp: "2" } });
  session.open({ hero: CAT, opponent: ANN });
  await travel("undo");
  assert.deepEqual(lives(session), ["2", "180"]);
});

test("any run of changes to tables and guests is undone and redone in order", async () => {
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return choices[seed % choices.length];
  };
  for (let run = 0; run < 40; run += 1) {
    const server = new FakeServer();
    const { session, store, travel } = await server.openTab({
      hero: ZED,
      opponent: BOB,
      rules: { critical_one_in: "9" },
    });
    const state = () => ({
      duel: session.sheets(),
      rows: session.rows,
      heroes: store.rows("heroes"),
    });
    const states = [state()];
    for (let step = 0; step < 12; step += 1) {
      const seat = pick(["hero", "opponent"]);
      const hp = String(1000 + step);
      const change = pick([
        () => session.set({ [seat]: { hp } }),
        () => session.set({ hero: { hp }, opponent: { hp }, rules: { critical_one_in: hp } }),
        () => session.edit([setCells("heroes", pick(store.rows("heroes")).id, { hp })]),
        () => session.edit([addRow("heroes", `r${hp}`, { ...CAT, name: hp })]),
        () => session.revert(),
        () => (session.rowOf(seat) ? [] : session.keep(seat)),
      ]);
      if (change().length > 0) states.push(state());
      if (pick([true, false])) await server.flush();
    }
    for (const [way, expected] of [
      ["undo", states.toReversed()],
      ["redo", states],
    ]) {
      for (const next of expected.slice(1)) {
        await travel(way);
        assert.deepEqual(state(), next, `${way} in run ${run}`);
      }
      assert.equal(session.preview(way), undefined);
    }
  }
});
