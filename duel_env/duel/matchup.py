"""Who fights whom: a hero, a pool of opponents, and who plays them."""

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

MOST_PAIRINGS = 250_000  # Of several heroes, each with all the opponents.

_MOST_NAMED = 3
_PLAYBOOK_KEYS = ("playbook", "opponent_playbook")


@dataclass(frozen=True)
class Pairing:
    """Two sheets, and the policies that play them. No policy means the sheet's chain."""

    hero: Hero
    opponent: Hero
    policy: AnyPolicy | None = None
    opponent_policy: AnyPolicy | None = None
    weight: float = 1.0
    rules: Rules = DEFAULT_RULES

    @property
    def policies(self) -> tuple[AnyPolicy | None, AnyPolicy | None]:
        return self.policy, self.opponent_policy

    @property
    def compiled(self) -> bool:
        """Whether chains or playbooks play both seats, so that no turn has to ask Python."""
        return is_script(self.policy) and is_script(self.opponent_policy)

    def played_by(self, player: Player) -> "Pairing":
        """A chain is written on the hero's sheet, where a strategist can copy it."""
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
        own, theirs = (told_of(policy, rules) for policy in self.policies)
        return replace(self, policy=own, opponent_policy=theirs, rules=rules)

    def swapped(self) -> "Pairing":
        players = self.opponent_policy, self.policy
        return Pairing(self.opponent, self.hero, *players, self.weight, self.rules)

    def against(self, player: Player) -> "Pairing":
        return self.swapped().played_by(player).swapped()


@dataclass(frozen=True)
class Matchup:
    """The pairings from which each fight is drawn. Their weights sum to 1."""

    pairings: tuple[Pairing, ...]

    def __post_init__(self) -> None:
        total = sum(pairing.weight for pairing in self.pairings)
        if not total > 0:
            raise InputError(tr("a pool needs an opponent with a weight above 0"))
        if abs(total - 1) > 1e-12 or not all(pairing.weight for pairing in self.pairings):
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
        """Every hero against every opponent, played by every member of `opponent_policy`.

        `scenario` (default "first-duel") supplies the hero or the opponents that are not
        given. Names are looked up in `heroes`, then in the roster. A Matchup keeps its own rules
        unless `rules` are given, which are then all of its house rules.
        """
        if isinstance(scenario, Mapping):
            scenario = cls.from_mapping(scenario)
        if isinstance(scenario, Matchup):
            if any(given is not None for given in (hero, opponent, opponent_policy)):
                raise InputError(tr("a Matchup already names its heroes and who plays them"))
            # An environment's spec stores a whole Rules as a mapping, which must mean the same.
            return scenario if rules is None else scenario.under(Rules.of(rules))
        name = DEFAULT_SCENARIO if scenario is None else scenario
        require_choice(N_("scenario"), name, known := scenarios())
        opponents = known[name].opponents if opponent is None else opponent
        own = listed(known[name].hero if hero is None else hero)
        pool = [
            (read_script(p) if isinstance(p, str) else p, w)
            for p, w in weighted_pool(opponent_policy)
        ]
        if not own:
            raise InputError(tr("a list of heroes needs at least one"))
        if len(own) > 1 and (size := len(own) * len(listed(opponents)) * len(pool)) > MOST_PAIRINGS:
            raise InputError(
                tr(
                    "{size:,} pairings is more than the limit of {most_pairings:,}",
                    size=size,
                    most_pairings=MOST_PAIRINGS,
                )
            )
        own = [find_hero(each, heroes) for each in own]
        chosen = Rules.of(rules)
        foes = [
            Pairing(foe, foe, weight=weight, rules=chosen).against(player)
            for foe in (find_hero(each, heroes) for each in listed(opponents))
            for player, weight in pool
        ]
        return cls(
            tuple(
                Pairing(each, foe.opponent, None, foe.opponent_policy, foe.weight, foe.rules)
                for each in own
                for foe in foes
            )
        )

    @classmethod
    def from_mapping(cls, content: Mapping[str, Any]) -> "Matchup":
        try:
            listed = [(p["hero"], p["opponent"], float(p["weight"])) for p in content["pairings"]]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                "a matchup has pairings, each a hero, an opponent and a weight"
            ) from None
        weighted_pool([(None, weight) for *_, weight in listed])  # To check the weights.
        playbooks = [
            [None if p.get(key) is None else as_playbook(p[key]) for key in _PLAYBOOK_KEYS]
            for p in content["pairings"]
        ]
        rules = Rules.of(content.get("rules"))
        return cls(
            tuple(
                Pairing(find_hero(a), find_hero(b), own, theirs, weight, rules)
                for (a, b, weight), (own, theirs) in zip(listed, playbooks, strict=True)
            )
        )

    def to_mapping(self) -> dict[str, Any]:
        """The sheets, playbooks, weights and rules as JSON data, for `from_mapping`."""
        pairings = [
            {"hero": p.hero.to_mapping(), "opponent": p.opponent.to_mapping(), "weight": p.weight}
            | {
                key: str(policy)
                for key, policy in zip(_PLAYBOOK_KEYS, p.policies, strict=True)
                if isinstance(policy, Playbook)
            }
            for p in self.pairings
        ]
        return {"pairings": pairings} | self.rules.entry

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """The heroes in the first seat, once each."""
        return tuple(dict.fromkeys(pairing.hero for pairing in self.pairings))

    @property
    def hero(self) -> Hero:
        return self.pairings[0].hero

    @property
    def rules(self) -> Rules:
        return self.pairings[0].rules

    @property
    def opponents(self) -> tuple[Hero, ...]:
        """The opponents, once each, however many players they have."""
        distinct = {p.opponent.with_chain(self.hero.behaviour): p for p in self.pairings}
        return tuple(pairing.opponent for pairing in distinct.values())

    @property
    def scripted(self) -> bool:
        """Whether chains play both seats of every pairing."""
        return all(policy is None for p in self.pairings for policy in p.policies)

    @property
    def compiled(self) -> bool:
        """Whether chains or playbooks do."""
        return all(pairing.compiled for pairing in self.pairings)

    def played_by(self, player: Player) -> "Matchup":
        chosen = read_script(player) if isinstance(player, str) else player
        return Matchup(tuple(pairing.played_by(chosen) for pairing in self.pairings))

    def under(self, rules: RulesLike) -> "Matchup":
        """The same heroes and players under other rules. A mapping changes those that it names."""
        if (chosen := self.rules.changed_by(rules)) == self.rules:
            return self
        return Matchup(tuple(pairing.under(chosen) for pairing in self.pairings))

    def swapped(self) -> "Matchup":
        return Matchup(tuple(pairing.swapped() for pairing in self.pairings))

    @property
    def briefly(self) -> str:
        """As `str`, but many opponents are only counted."""
        if (count := len(self.opponents)) <= _MOST_NAMED:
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
    opponent: HeroLike | Sequence[HeroLike] | None
    opponent_policy: PlayerPool
    scenario: str | Matchup | None
    heroes: Mapping[str, Hero] | None
    rules: RulesLike


def told_of(policy: Any, rules: Rules) -> Any:
    """No observation shows the rules, so a player that reckons by them has a method `under`."""
    return policy.under(rules) if hasattr(policy, "under") else policy


def is_script(policy: object) -> bool:
    """Whether a player is a playbook, or None for the sheet's chain."""
    return policy is None or isinstance(policy, Playbook)


def listed(heroes: HeroLike | Sequence[HeroLike]) -> Sequence[HeroLike]:
    return [heroes] if isinstance(heroes, str) or not isinstance(heroes, Sequence) else heroes


def require_one_hero(matchup: Matchup, job: str) -> None:
    if len(heroes := matchup.heroes) > 1:
        raise InputError(
            tr(
                "{job} is for one hero, and {matchup} has {count} in its seat",
                job=job,
                matchup=matchup,
                count=len(heroes),
            )
        )


def names_matchup(where: MatchupArguments) -> bool:
    return any(given is not None for n, given in where.items() if n not in ("heroes", "rules"))


def weighted_pool(pool: Any) -> list[tuple[Player, float]]:
    if isinstance(pool, str) or not isinstance(pool, Sequence) or _has_weight(pool):
        pool = [pool]
    members = [tuple(member) if _has_weight(member) else (member, 1.0) for member in pool]
    for _, weight in members:
        if not 0 <= weight < math.inf:
            raise InputError(f"a weight is a finite number of 0 or more, not {quote(weight)}")
    return [(player, float(weight)) for player, weight in members]


def _has_weight(member: object) -> bool:
    return isinstance(member, tuple | list) and len(member) == 2 and isinstance(member[1], Real)


def one_on_one(matchup: Matchup) -> list[Pairing]:
    """A pairing for each two heroes, with the weight of all their players, who are left out."""
    merged: dict[object, Pairing] = {}
    for pairing in matchup.pairings:
        key = pairing.hero, pairing.opponent.with_chain(matchup.hero.behaviour)
        weight = pairing.weight + (merged[key].weight if key in merged else 0)
        merged[key] = replace(pairing, opponent_policy=None, weight=weight)
    return list(merged.values())
