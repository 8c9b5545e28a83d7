import assert from "node:assert/strict";
import { test } from "node:test";
import { fromHeldEdits } from "../../../../cli/duel_cli/web/static/logic/held-edits.js";
import {
  addRow,
  applyEdits,
  removeRow,
  setCells,
} from "../../../../cli/duel_cli/web/static/logic/tables.js";
import { ANN, BOB, FakeServer } from "./server.js";

const setLife = (store, id, hp) => store.edit([setCells("heroes", id, { hp })], { time: 1 });

test("edits keep the order of rows, put one back in its place, and change no old table", () => {
  const tables = { heroes: { ann: ANN, bob: BOB } };
  const edits = [
    setCells("heroes", "bob", { hp: "1", powers: null }),
    { ...addRow("heroes", "new", { name: "New" }), place: 1 },
    removeRow("heroes", "ann"),
    setCells("heroes", "constructor", { hp: "1" }),
  ];
  assert.deepEqual(Object.entries(applyEdits(tables, edits).heroes), [
    ["new", { name: "New" }],
    ["bob", { name: "Bob", hp: "1", behaviour: BOB.behaviour }],
  ]);
  assert.deepEqual(tables, { heroes: { ann: ANN, bob: BOB } });
  assert.equal(BOB.hp, "180");
});

test("edits show and are sent at once, each on the version that the last one makes", async () => {
  const server = new FakeServer();
  const { store, refusals } = await server.openTab();
  const saved = ["1", "12", "123"].map((hp) => setLife(store, "cat", hp));
  assert.equal(store.cells("heroes", "cat").hp, "123");
  assert.equal(server.inbox.length, 3);
  assert.ok(store.isSaving);
  await server.flush();
  assert.deepEqual(await Promise.all(saved), [true, true, true]);
  assert.equal(server.tables.heroes.cat.hp, "123");
  assert.deepEqual([refusals, store.isSaving], [[], false]);
});

test("an edit on an old version is taken back and reported, with those that follow it", async () => {
  const server = new FakeServer();
  const first = await server.openTab();
  const second = await server.openTab();
  setLife(first.store, "cat", "1");
  setLife(second.store, "cat", "2");
  setLife(second.store, "bob", "3");
  await server.flush();
  assert.deepEqual(second.store.tables, server.tables);
  assert.deepEqual([server.tables.heroes.cat.hp, server.tables.heroes.bob.hp], ["1", "180"]);
  assert.deepEqual(
    second.refusals.map(({ rows, faults }) => [rows[0].id, faults]),
    [
      ["cat", ["stale"]],
      ["bob", ["stale"]],
    ],
  );
});

test("nothing is held while the server is away", async () => {
  const server = new FakeServer();
  const { store, refusals } = await server.openTab();
  setLife(store, "cat", "1");
  store.disconnect();
  await server.crash();
  assert.equal(await setLife(store, "bob", "2"), false);
  assert.deepEqual(
    refusals.map(({ rows }) => rows[0].id),
    ["cat", "bob"],
  );
  store.fetch();
  await server.flush();
  assert.deepEqual(store.tables, new FakeServer().tables);
  assert.deepEqual(server.tables, store.tables);
  assert.ok(store.isWritable);
});

test("the edits that release 0.2.0 held are saved, but make no nameless row", () => {
  const tables = { heroes: { ann: ANN }, settings: { rules: { armour_rounding: "up" } } };
  const held = [
    ["heroes", "ann", { hp: "5" }],
    ["settings", "rules", null],
    ["settings", "rules", { critical_one_in: "3" }],
    ["allies", "new", { class_name: "cleric" }],
  ].map((edit) => ({ tag: "r1", edit }));
  const { edits, isLost } = fromHeldEdits(held, tables);
  assert.deepEqual(applyEdits(tables, edits), {
    heroes: { ann: { ...ANN, hp: "5" } },
    settings: { rules: { critical_one_in: "3" } },
    allies: { new: { class_name: "cleric" } },
  });
  assert.equal(isLost, false);
  const unknown = [{ edit: ["heroes", "gone", { hp: "5" }] }];
  assert.deepEqual(fromHeldEdits(unknown, tables), { edits: [], isLost: true });
});
