import assert from "node:assert/strict";
import { test } from "node:test";
import { readLink, writeLink } from "../../../../cli/duel_cli/web/static/logic/links.js";
import { ANN, BOB, DEFAULT_RULES } from "./server.js";

const RULES = Object.keys(DEFAULT_RULES);
const DUEL = {
  hero: { ...ANN, name: "Ève & 🐉 #1 =?%" },
  opponent: BOB,
  rules: { critical_one_in: "13" },
};
// As release 0.2.0 wrote it.
const OLD =
  "hero.name=Ann&hero.hp=320&hero.behaviour=att%28100%25%29&opponent.name=Bob&opponent.hp=180" +
  "&opponent.behaviour=def%2850%25%29+att%2850%25%29&opponent.powers=pistol&opponent.weapon=colt";

test("a link gives back its duel, whatever a forum leaves after it", () => {
  assert.deepEqual(readLink(writeLink(DUEL), RULES), { duel: DUEL });
  assert.deepEqual(readLink(`${writeLink(DUEL)}).`, RULES), { duel: DUEL });
});

test("a link that was cut anywhere is refused, or else is whole", () => {
  const link = writeLink(DUEL);
  for (let length = 1; length < link.lastIndexOf("&") + "&end".length; length += 1) {
    assert.deepEqual(readLink(link.slice(0, length), RULES), { fault: "cut" }, `at ${length}`);
  }
});

test("a link of release 0.2.0 opens, and is doubted if it ends where a cut would", () => {
  const duel = { hero: ANN, opponent: { ...BOB, weapon: "colt" }, rules: {} };
  assert.deepEqual(readLink(OLD, RULES), { duel });
  assert.deepEqual(readLink(`${OLD}&rule.armour_rounding=up`, RULES).duel.rules, {
    armour_rounding: "up",
  });
  const cutAt = (text) => readLink(OLD.slice(0, OLD.indexOf(text)), RULES).fault;
  assert.equal(cutAt("&opponent.powers"), "doubtful");
  assert.equal(cutAt("+att"), "doubtful");
  assert.equal(cutAt("&opponent.hp"), "cut");
});

test("a later format is refused, what is unknown is left out, and no cell is cut", () => {
  assert.deepEqual(readLink(writeLink(DUEL).replace("v=3", "v=4"), RULES), { fault: "newer" });
  const long = { ...DUEL, hero: { name: "a".repeat(50_000) } };
  assert.deepEqual(readLink(`${writeLink(long)}&rule.other=1&hero.other=1`, RULES), { duel: long });
});
