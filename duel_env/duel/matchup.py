"""Who fights whom, and who chooses the moves on each side.

- A hero's *sheet* is its stats, its powers and its *chain*: the fixed distribution over the four
  moves that it plays when no one else plays it.
- A *seat* is one side of a fight: the hero's or the opponent's.
- A *player* chooses the moves of a seat. It is a chain, a playbook (if/else rules on life and mana)
  or any other policy. Chains and playbooks are *scripts*, which compiled code plays by itself.
- A `Pairing` is two heroes with their players, and a `Matchup` is a weighted list of pairings, also
  called a *pool*.

Environments, evaluations and searches all turn their arguments into a matchup with `Matchup.of`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeAlias, TypedDict

from duel_env.common.errors import InputError, require_choice
from duel_env.common.language import N_, tr
from duel_env.common.text import printable, quote
from duel_env.duel.catalogue import DEFAULT_SCENARIO, HeroLike, find_hero, scenarios
from duel_env.duel.chain import Chain
from duel_env.duel.hero import Hero
from duel_env.duel.playbooks.playbook import Playbook, as_playbook, read_script
from duel_env.duel.policy import OBSERVATION_KINDS, Policy, RecurrentPolicy
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike

AnyPolicy: TypeAlias = Policy | RecurrentPolicy
Player: TypeAlias = Chain | str | AnyPolicy | None
PlayerPool: TypeAlias = Player | Sequence[Player | tuple[Player, float]]

# The limit on a matchup of several heroes, each of which is paired with all the opponents.
MOST_PAIRINGS = 250_000

_MOST_NAMED = 3  # With more opponents than this, a brief title only counts them.
_WEIGHT_TOLERANCE = 1e-12  # Weights whose sum is this near to 1 are not scaled again.
_PLAYBOOK_KEYS = ("playbook", "opponent_playbook")


@dataclass(frozen=True)
class Pairing:
    """Two heroes, and the policies that play them.

    Attributes:
        hero: The hero in the first seat.
        opponent: The hero in the second seat.
        policy: Who plays `hero`. None means its own chain.
        opponent_policy: Who plays `opponent`. None means its own chain.
        weight: The probability that its matchup draws this pairing.
        rules: The rules of the fight.
    """

    hero: Hero
    opponent: Hero
    policy: AnyPolicy | None = None
    opponent_policy: AnyPolicy | None = None
    weight: float = 1.0
    rules: Rules = DEFAULT_RULES

    @property
    def policies(self) -> tuple[AnyPolicy | None, AnyPolicy | None]:
        """The policies of both seats, with the hero's first."""
        return self.policy, self.opponent_policy

    @property
    def compiled(self) -> bool:
        """Whether chains or playbooks play both seats, so that no turn has to ask Python."""
        return is_script(self.policy) and is_script(self.opponent_policy)

    def played_by(self, player: Player) -> "Pairing":
        """The pairing with another player in the hero's seat.

        A chain replaces the hero's own, so an opponent with Strategist answers the new one. Any
        other player leaves the hero's own chain as it is.
        """
        player = read_script(player) if isinstance(player, str) else player
        if isinstance(player, Playbook):
            return replace(self, policy=player)
        if isinstance(player, Chain):
            return replace(self, hero=self.hero.with_chain(player), policy=None)
        if player is not None:
            if not isinstance(player, Policy | RecurrentPolicy):
                raise InputError(
                    f"{quote(player)} is neither a chain nor a Policy, such as a Playbook."
                    " duel_agents.FunctionAgent and ModelAgent make one of a function or a model"
                )
            require_choice("observation", player.observation, OBSERVATION_KINDS)
        return replace(self, policy=told_of(player, self.rules))

    def under(self, rules: Rules) -> "Pairing":
        """The same heroes and players under other rules."""
        return replace(
            self,
            policy=told_of(self.policy, rules),
            opponent_policy=told_of(self.opponent_policy, rules),
            rules=rules,
        )

    def swapped(self) -> "Pairing":
        """The same fight, with the two seats exchanged."""
        return Pairing(
            hero=self.opponent,
            opponent=self.hero,
            policy=self.opponent_policy,
            opponent_policy=self.policy,
            weight=self.weight,
            rules=self.rules,
        )

    def against(self, player: Player) -> "Pairing":
        """The pairing with another player in the opponent's seat."""
        return self.swapped().played_by(player).swapped()


@dataclass(frozen=True)
class Matchup:
    """A distribution over fights: the heroes, their opponents, and who plays each.

    A pairing is one hero against one opponent, each in a seat and with a policy. Build a matchup
    with `Matchup.of`, and pass it as `scenario=` to an environment or an evaluation.

    Attributes:
        pairings: The pairings from which each fight is drawn. Their weights are scaled to sum to
            1, and those with a weight of 0 are dropped.

    Raises:
        InputError: If no pairing has a weight above 0.

    Examples:
        >>> from duel_env import Matchup
        >>> matchup = Matchup.of(hero="Squire", opponent=["Apprentice", "Monk"])
        >>> print(matchup)
        Squire against Apprentice, Monk
        >>> [pairing.weight for pairing in matchup.pairings]
        [0.5, 0.5]
    """

    pairings: tuple[Pairing, ...]

    def __post_init__(self) -> None:
        total = sum(pairing.weight for pairing in self.pairings)
        if not total > 0:
            raise InputError(tr("a pool needs an opponent with a weight above 0"))
        if abs(total - 1) > _WEIGHT_TOLERANCE or not all(
            pairing.weight for pairing in self.pairings
        ):
            kept = (replace(p, weight=p.weight / total) for p in self.pairings if p.weight)
            object.__setattr__(self, "pairings", tuple(kept))

    @classmethod
    def of(
        cls,
        hero: HeroLike | Sequence[HeroLike] | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        opponent_policy: PlayerPool = None,
        scenario: "str | Matchup | Mapping[str, Any] | None" = None,
        heroes: Mapping[str, Hero] | None = None,
        rules: RulesLike = None,
    ) -> "Matchup":
        """Pair every hero with every opponent, played by every member of `opponent_policy`.

        Args:
            hero: A name, a `Hero` or a mapping of its fields; or a list of them. A name is looked
                up in `heroes`, and then in the roster. "@name" is a generated hero.
            opponent: The same, for the opponents.
            opponent_policy: Who plays the opponents: a chain, a playbook, the text of either, or
                another policy; or a list of them or of `(policy, weight)` pairs. By default each
                opponent plays its own chain.
            scenario: The benchmark scenario that supplies the hero or the opponents that are not
                given, by default "first-duel". Or a whole `Matchup`, or its `to_mapping()`.
            heroes: Your own heroes, by name.
            rules: House rules. A `Matchup` given as `scenario` keeps its own unless these are
                given, and they then replace all of its house rules.

        Returns:
            The matchup. Its pairings are in the order of the heroes, then of the opponents, and
            then of the policies.

        Raises:
            InputError: If a name is unknown, a hero, a policy, a weight or a rule is not valid, a
                `Matchup` is given beside heroes or policies, or several heroes would make more than
                250,000 pairings.
        """
        if isinstance(scenario, Mapping):
            scenario = cls.from_mapping(scenario)
        if isinstance(scenario, Matchup):
            if any(given is not None for given in (hero, opponent, opponent_policy)):
                raise InputError(tr("a Matchup already names its heroes and who plays them"))
            # An environment's spec stores a whole Rules as a mapping, which must mean the same.
            return scenario if rules is None else scenario.under(Rules.of(rules))
        name = DEFAULT_SCENARIO if scenario is None else scenario
        known = scenarios()
        require_choice(N_("scenario"), name, known)
        given_heroes = listed(known[name].hero if hero is None else hero)
        given_opponents = listed(known[name].opponents if opponent is None else opponent)
        players = [
            (read_script(player) if isinstance(player, str) else player, weight)
            for player, weight in weighted_pool(opponent_policy)
        ]
        _check_size(len(given_heroes), len(given_opponents), len(players))

        found_heroes = [find_hero(each, heroes) for each in given_heroes]
        house_rules = Rules.of(rules)
        # Each opponent gets its players once, against a stand-in that every hero then replaces.
        seated_opponents = []
        for each in given_opponents:
            foe = find_hero(each, heroes)
            for player, weight in players:
                mirror = Pairing(foe, foe, weight=weight, rules=house_rules)
                seated_opponents.append(mirror.against(player))
        pairings = (
            Pairing(
                found,
                seated.opponent,
                opponent_policy=seated.opponent_policy,
                weight=seated.weight,
                rules=house_rules,
            )
            for found in found_heroes
            for seated in seated_opponents
        )
        return cls(tuple(pairings))

    @classmethod
    def from_mapping(cls, content: Mapping[str, Any]) -> "Matchup":
        """Rebuild a matchup from JSON data.

        Args:
            content: What `to_mapping` returned.

        Returns:
            The matchup.

        Raises:
            InputError: If the data does not describe one.
        """
        try:
            rows = content["pairings"]
            entries = [(row["hero"], row["opponent"], float(row["weight"])) for row in rows]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                "a matchup has pairings, each a hero, an opponent and a weight"
            ) from None
        for _, _, weight in entries:
            _check_weight(weight)
        playbooks = [
            [None if row.get(key) is None else as_playbook(row[key]) for key in _PLAYBOOK_KEYS]
            for row in rows
        ]
        rules = Rules.of(content.get("rules"))
        pairings = (
            Pairing(find_hero(hero), find_hero(opponent), own, theirs, weight, rules)
            for (hero, opponent, weight), (own, theirs) in zip(entries, playbooks, strict=True)
        )
        return cls(tuple(pairings))

    def to_mapping(self) -> dict[str, Any]:
        """The matchup as JSON data, which `from_mapping` reads back.

        Returns:
            The heroes, playbooks, weights and house rules. Any other policy is left out.
        """
        rows = []
        for pairing in self.pairings:
            row = {
                "hero": pairing.hero.to_mapping(),
                "opponent": pairing.opponent.to_mapping(),
                "weight": pairing.weight,
            }
            for key, policy in zip(_PLAYBOOK_KEYS, pairing.policies, strict=True):
                if isinstance(policy, Playbook):
                    row[key] = str(policy)
            rows.append(row)
        return {"pairings": rows} | self.rules.entry

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """The heroes in the first seat, once each."""
        return tuple(dict.fromkeys(pairing.hero for pairing in self.pairings))

    @property
    def hero(self) -> Hero:
        """The hero of the first pairing, which is usually the only hero."""
        return self.pairings[0].hero

    @property
    def rules(self) -> Rules:
        """The rules of the fights."""
        return self.pairings[0].rules

    @property
    def opponents(self) -> tuple[Hero, ...]:
        """The opponents, once each, however many policies play them."""
        # A chain that plays an opponent is on its sheet, so the keys all get one and the same.
        distinct = {p.opponent.with_chain(self.hero.behaviour): p for p in self.pairings}
        return tuple(pairing.opponent for pairing in distinct.values())

    @property
    def scripted(self) -> bool:
        """Whether chains play both seats of every pairing."""
        return all(policy is None for p in self.pairings for policy in p.policies)

    @property
    def compiled(self) -> bool:
        """Whether chains or playbooks play both seats of every pairing."""
        return all(pairing.compiled for pairing in self.pairings)

    def played_by(self, player: Player) -> "Matchup":
        """Put a policy in the hero's seat of every pairing.

        Args:
            player: A chain, which replaces the hero's own; a playbook; the text of either; another
                policy; or None for the hero's own chain.

        Returns:
            A new matchup.

        Raises:
            InputError: If `player` is none of those.
        """
        chosen = read_script(player) if isinstance(player, str) else player
        return Matchup(tuple(pairing.played_by(chosen) for pairing in self.pairings))

    def under(self, rules: RulesLike) -> "Matchup":
        """Put the same heroes and policies under other rules.

        Args:
            rules: A mapping changes the rules that it names, and None changes none. A `Rules`
                replaces them all.

        Returns:
            The matchup under those rules.

        Raises:
            InputError: If a rule is unknown, or its value is not allowed.
        """
        chosen = self.rules.changed_by(rules)
        if chosen == self.rules:
            return self
        return Matchup(tuple(pairing.under(chosen) for pairing in self.pairings))

    def swapped(self) -> "Matchup":
        """The same fights, with the two seats exchanged."""
        return Matchup(tuple(pairing.swapped() for pairing in self.pairings))

    @property
    def briefly(self) -> str:
        """A title like that of `str`, in which more than three opponents are only counted."""
        count = len(self.opponents)
        if count <= _MOST_NAMED:
            return str(self)
        return printable(
            tr("{name} against {count:,} opponents", name=self.hero.name, count=count)
            + self.rules.suffix
        )

    def __str__(self) -> str:
        own = ", ".join(dict.fromkeys(hero.name for hero in self.heroes))
        others = ", ".join(each.name for each in self.opponents)
        return printable(tr("{own} against {others}", own=own, others=others) + self.rules.suffix)


class MatchupArguments(TypedDict, total=False):
    """The keywords of `Matchup.of`, which every function that needs a matchup takes."""

    hero: HeroLike | Sequence[HeroLike] | None
    """The hero: a name, "@name" for a generated hero, a `Hero` or its fields; or a list of them."""

    opponent: HeroLike | Sequence[HeroLike] | None
    """The same, for the opponents."""

    opponent_policy: PlayerPool
    """Who plays the opponents: a chain, a playbook or another policy; or a list of them or of
    `(policy, weight)` pairs. By default each opponent plays its own chain."""

    scenario: str | Matchup | None
    """The benchmark scenario that supplies the heroes that are not given, or a whole `Matchup`."""

    heroes: Mapping[str, Hero] | None
    """Your own heroes by name, which are looked up before the roster."""

    rules: RulesLike
    """House rules, as a `Rules` or a mapping."""


def told_of(policy: Any, rules: Rules) -> Any:
    """The policy as it plays under these rules.

    No observation shows the rules, so a policy that plans with them has a method `under`, which
    returns a version of it for other rules. Any other policy is returned as it is.
    """
    return policy.under(rules) if hasattr(policy, "under") else policy


def is_script(policy: object) -> bool:
    """Whether a player is a playbook, or None for the sheet's chain."""
    return policy is None or isinstance(policy, Playbook)


def listed(heroes: HeroLike | Sequence[HeroLike]) -> Sequence[HeroLike]:
    """One hero or several, as a sequence."""
    return [heroes] if isinstance(heroes, str) or not isinstance(heroes, Sequence) else heroes


def require_one_hero(matchup: Matchup, job: str) -> None:
    """Raise InputError, naming the `job`, if the matchup has several heroes in the first seat."""
    heroes = matchup.heroes
    if len(heroes) > 1:
        raise InputError(
            tr(
                "{job} is for one hero, and {matchup} has {count} on the hero's side",
                job=job,
                matchup=matchup,
                count=len(heroes),
            )
        )


def names_matchup(where: MatchupArguments) -> bool:
    """Whether the arguments say who fights. `heroes` and `rules` alone do not."""
    return any(
        given is not None for name, given in where.items() if name not in ("heroes", "rules")
    )


def weighted_pool(pool: Any) -> list[tuple[Player, float]]:
    """An `opponent_policy` argument as `(player, weight)` pairs. The default weight is 1."""
    is_one_member = isinstance(pool, str) or not isinstance(pool, Sequence) or _has_weight(pool)
    if is_one_member:
        pool = [pool]
    members = [tuple(member) if _has_weight(member) else (member, 1.0) for member in pool]
    for _, weight in members:
        _check_weight(weight)
    return [(player, float(weight)) for player, weight in members]


def _check_weight(weight: float) -> None:
    if not 0 <= weight < math.inf:
        raise InputError(f"a weight is a finite number of 0 or more, not {quote(weight)}")


def _check_size(heroes: int, opponents: int, players: int) -> None:
    """Refuse a matchup with no hero, or with several heroes and too many pairings."""
    if not heroes:
        raise InputError(tr("a list of heroes needs at least one"))
    size = heroes * opponents * players
    if heroes > 1 and size > MOST_PAIRINGS:
        raise InputError(
            tr(
                "{size:,} pairings is more than the limit of {most_pairings:,}",
                size=size,
                most_pairings=MOST_PAIRINGS,
            )
        )


def _has_weight(member: object) -> bool:
    """Whether a member of a pool is a `(player, weight)` pair."""
    return isinstance(member, tuple | list) and len(member) == 2 and isinstance(member[1], Real)


def one_on_one(matchup: Matchup) -> list[Pairing]:
    """One pairing for each hero and opponent, whoever plays the opponent.

    The opponent's policies are dropped, and the weights of its players are added up.
    """
    merged: dict[object, Pairing] = {}
    for pairing in matchup.pairings:
        # With one chain for all, opponents that differ only in their chains have the same key.
        key = pairing.hero, pairing.opponent.with_chain(matchup.hero.behaviour)
        weight = pairing.weight + (merged[key].weight if key in merged else 0)
        merged[key] = replace(pairing, opponent_policy=None, weight=weight)
    return list(merged.values())
