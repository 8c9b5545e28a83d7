// A duel as the query of an address: two sheets and the house rules.

export const SEATS = ["hero", "opponent"];
export const SHEET_FIELDS = [
  "name",
  "hp",
  "attack",
  "damage",
  "armour",
  "max_mana",
  "mana_speed",
  "behaviour",
  "powers",
  "weapon",
  "finisher",
];

// A link starts with its format and ends with a mark, so one that was cut anywhere lacks the mark.
const FORMAT = 3;
const END = "end";

/** The query for the cells of `hero`, `opponent` and `rules`. */
export function writeLink(duel) {
  const query = new URLSearchParams({ v: FORMAT });
  for (const seat of SEATS) {
    for (const field of SHEET_FIELDS) {
      if (duel[seat][field]) query.set(`${seat}.${field}`, duel[seat][field]);
    }
  }
  for (const [name, text] of Object.entries(duel.rules)) query.set(`rule.${name}`, text);
  query.set(END, 1);
  return String(query);
}

/**
 * The `duel` of a query, and its `fault`, if it has one:
 * - "cut" or "newer" if it cannot be opened, and then there is no duel;
 * - "doubtful" if it is a link of release 0.2.0, which had no mark, and ends where a cut would.
 */
export function readLink(text, ruleNames) {
  const query = new URLSearchParams(text);
  const cellsUnder = (prefix, fields) => {
    const given = fields.filter((field) => query.has(`${prefix}.${field}`));
    return Object.fromEntries(given.map((field) => [field, query.get(`${prefix}.${field}`)]));
  };
  const duel = {
    hero: cellsUnder("hero", SHEET_FIELDS),
    opponent: cellsUnder("opponent", SHEET_FIELDS),
    rules: cellsUnder("rule", ruleNames),
  };
  if (Number(query.get("v")) > FORMAT) return { fault: "newer" };
  if (query.has("v")) return query.has(END) ? { duel } : { fault: "cut" };

  if (!duel.hero.name || !duel.opponent.behaviour) return { fault: "cut" };
  const lastKey = [...query.keys()].at(-1);
  const endsWell = /^(opponent\.(weapon|finisher)|rule\..+)$/.test(lastKey);
  return endsWell ? { duel } : { duel, fault: "doubtful" };
}
