"""Better chains for the allies, a skirmish's first team, by coordinate ascent on the simulator.

A chain is a unit's scripted policy: a list of links, each a token that names an action, and a
percentage. A slot is where one chain is kept: an ally's own, or that of the pet that it summons.

One chain is improved at a time, while the others stay. Its edits race by successive halving, on
common random numbers, and the winner replaces it if it is clearly better.

Fights are truncated, or "cut off", at a horizon. Unless the teams set that limit, such fights are
judged by their trend: by which side's life would last longer at the rate at which it is falling.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.halving import successive_halving
from duel_agents.scores import cut_off_share, tally_scores
from duel_agents.simulation.limits import Limits
from duel_agents.skirmish.edits import ChainSlot, neighbours, simpler_chains, usable_tokens
from duel_agents.skirmish.search_settings import SEARCH
from duel_agents.skirmish.simulation import SCRIPTED_LIMITS, Simulation, play_chains
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import CUT_OFF, TURNS
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_DRAW_SCORE = 0.5
_TREND_LIMITS = Limits(
    fights=SEARCH.trend_fights,
    stalemate_horizon=SEARCH.longest_horizon,
    longest_horizon=SEARCH.longest_horizon,
)


def improve_chains(
    teams: TeamsLike = None,
    *,
    starts: Sequence[Teams] = (),
    actions: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Teams:
    """Search for the allies' best chains.

    The search sets out from the best of their own chains, always attacking and `starts`, and
    changes one link of one chain at a time. It ends by dropping the links that earn nothing.

    Args:
        teams: A scenario's name, a `Teams` or a mapping.
        starts: The same teams with other chains that may be good.
        actions: The simulated actions after which no more edits are tried. By default, 2.5 for each
            of the budget's `search_turns`.
        seed: Seeds the fights.
        workers: The number of threads, which changes no result.
        budget: What the search may spend.

    Returns:
        The same teams, with the best chains found for the allies.

    Raises:
        InputError: An argument is invalid.
    """
    written = find_teams(teams)
    budget = budget.but(workers=workers)
    if actions is None:
        actions = SEARCH.actions_a_turn * budget.search_turns
    known = [written, written.with_chains([ALL_OUT]), *starts]
    tokens = usable_tokens(written)

    with progress(tr("Improving the chains"), actions) as advance:
        trials = _Trials(known, actions=actions, seed=seed, budget=budget, advance=advance)
        best = trials.race(written, known[1:])
        idle_passes = 0
        while idle_passes < SEARCH.idle_passes and trials.has_actions_left:
            before = best
            for slot in tokens:
                if trials.has_actions_left:
                    best = trials.race(best, _rivals(best, slot, tokens[slot], known))
            idle_passes = idle_passes + 1 if best == before else 0
        return _simplified(best, tokens, trials)


class _Trials:
    """Compares versions of the teams on new fights, and counts the actions that those take.

    Args:
        known: The teams as written, and the other starts. Their fights decide the horizon.
        actions: What the search may spend.
        seed: Seeds the fights.
        budget: Has the number of threads.
        advance: Is told of the actions as they are spent.
    """

    def __init__(
        self,
        known: Sequence[Teams],
        *,
        actions: float,
        seed: int,
        budget: Budget,
        advance: Callable[[float], None],
    ) -> None:
        self._actions = actions
        self._spent = 0
        self._generator = np.random.default_rng(derive_seed(seed, "chains"))
        self._budget = budget
        self._advance = advance

        max_rounds = known[0].max_rounds
        self._judges_by_trend = max_rounds is None  # Under that limit, a cut-off fight is a draw.
        self._horizon = max_rounds or max(_rounds_needed(teams, budget) for teams in known)
        pilot = play_chains(known, fights=1, horizon=self._horizon, seed=0, budget=budget)
        # Every comparison gets fewer fights if they are long, or if the search has few actions.
        self._slowdown = max(1, pilot[:, TURNS].max() / SEARCH.usual_length)
        self._effort = min(1.0, actions / SEARCH.full_actions)

    @property
    def has_actions_left(self) -> bool:
        return self._spent < self._actions

    def race(self, incumbent: Teams, rivals: list[Teams]) -> Teams:
        """The best of the rivals, if it clearly beats the incumbent, and else the incumbent."""
        gains: dict[Teams, float] = {}

        def rank(running: list[Teams], number: int) -> list[Teams]:
            this_round = SEARCH.rounds[number]
            is_last = number == len(SEARCH.rounds) - 1
            if len(running) <= this_round.survivors and not is_last:
                return running
            measured = self._gains_over(incumbent, running, this_round.fights)
            gains.update(zip(running, measured, strict=True))
            return sorted(running, key=lambda rival: -gains[rival])

        best = successive_halving(rivals, [each.survivors for each in SEARCH.rounds], rank)[0]
        return best if gains[best] > SEARCH.least_gain else incumbent

    def scores_alike(self, incumbent: Teams, rival: Teams) -> bool:
        """Whether the rival loses next to nothing, on more and more fights."""
        for check in SEARCH.checks:
            [gain] = self._gains_over(incumbent, [rival], check.fights)
            if gain < -check.most_loss:
                return False
        return True

    def _gains_over(self, incumbent: Teams, rivals: list[Teams], fights: int) -> Floats:
        """Each rival's score less the incumbent's, on that many fights in a full search."""
        lineups = [incumbent, *rivals]
        seed = int(self._generator.integers(2**63))
        tallies = play_chains(
            lineups,
            fights=max(1, int(fights * self._effort / self._slowdown)),
            horizon=self._horizon,
            seed=seed,
            budget=self._budget,
        )
        played = int(tallies[:, TURNS].sum())
        self._spent += played
        self._advance(played)

        scores = tally_scores(tallies)
        if self._judges_by_trend:  # Replace the half point of each cut-off fight by a prediction.
            for i in np.flatnonzero(tallies[:, CUT_OFF]):
                simulation = Simulation(lineups[i], policy=None, seed=seed, budget=self._budget)
                long_fights = simulation.long_fights(_TREND_LIMITS)
                late_score = long_fights.score_by_trend(tallies[i], self._horizon)
                scores[i] += cut_off_share(tallies[i]) * (late_score - _DRAW_SCORE)
        return np.asarray(scores[1:] - scores[0])


def _rivals(
    teams: Teams, slot: ChainSlot, tokens: Sequence[str], known: Sequence[Teams]
) -> list[Teams]:
    """The teams with one chain edited, or taken from one of the starts."""
    own = slot.chain_in(teams)
    borrowed = [slot.chain_in(start) for start in known]
    chains = dict.fromkeys([*borrowed, *neighbours(own, tokens)])
    return [slot.filled(teams, chain) for chain in chains if chain != own]


def _simplified(best: Teams, slots: Iterable[ChainSlot], trials: _Trials) -> Teams:
    """The teams with simpler chains. Each is compared with `best`, so that losses cannot add up."""
    teams = best
    for slot in slots:
        while True:
            rivals = (slot.filled(teams, chain) for chain in simpler_chains(slot.chain_in(teams)))
            simpler = next((rival for rival in rivals if trials.scores_alike(best, rival)), None)
            if simpler is None:
                break
            teams = simpler
    return teams


def _rounds_needed(teams: Teams, budget: Budget) -> int:
    """The horizon at which these teams' fights end, if they end at all, up to the search's most."""
    simulation = Simulation(teams, policy=None, seed=0, budget=budget)
    tally = simulation.play(SEARCH.pilot_fights, teams.horizon)
    if not tally[CUT_OFF]:
        return teams.horizon
    followed = simulation.long_fights(SCRIPTED_LIMITS).follow(tally, teams.horizon)
    return min(followed.horizon, SEARCH.longest_horizon)
