"""How a party does as written, all out, and on the best chains found.

The party is the allies, the first team of a skirmish. A chain is a unit's scripted policy. "As
written" is on the chains that the party came with. "All out" is with everyone attacking, two
enemies at once whenever that is legal.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.evaluation import assess
from duel_agents.skirmish.search import improve_chains
from duel_agents.wording import Report, Script, subjects
from duel_env.common.language import tr
from duel_env.common.seeds import derive_seed
from duel_env.common.writing import PathLike
from duel_env.skirmish import Teams, save_teams
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.teams import TEAMS_FORMAT, TeamsLike, find_teams


@dataclass(frozen=True)
class BestChains:
    """A party on the best chains found, which are not proved to be the best.

    Attributes:
        teams: The encounter, with the allies on those chains.
        as_written: How the party does on the chains that it came with.
        all_out: How it does if every ally always attacks.
        best: How it does on the chains found.
    """

    teams: Teams
    as_written: Assessment
    all_out: Assessment
    best: Assessment

    @property
    def score(self) -> float:
        """The party's score on the chains found."""
        return self.best.result.score

    @property
    def chains(self) -> dict[str, str]:
        """Each ally's chain, and its pet's, by label."""
        chains = {}
        for label, ally in zip(self.teams.labels[0], self.teams.allies, strict=True):
            chains[label] = str(ally.behaviour)
            if ally.summons:
                chains[tr("{label}'s pet", label=label)] = str(ally.pet_behaviour)
        return chains

    @property
    def plays(self) -> dict[str, Assessment]:
        """The three ways to play, by name."""
        return subjects.party.plays(self)

    def to_json(self) -> dict[str, Any]:
        """The three assessments, the chains and the teams, ready for `json.dumps`."""
        return {
            **self.best.to_json(),
            "chains": self.chains,
            "as_written": self.as_written.to_json(),
            "all_out": self.all_out.to_json(),
            "teams": {"format": TEAMS_FORMAT} | self.teams.to_mapping(),
        }

    def script(self) -> Script:
        """The chains, a line for each."""
        return subjects.party.script(self)

    def report(self) -> Report:
        """The gain, the chains, and the three ways to play side by side."""
        return subjects.party.report(self)

    def save(self, path: PathLike) -> None:
        """Write a team file with the new chains.

        Args:
            path: A YAML or JSON file.
        """
        save_teams(path, self.teams)


def best_chains(
    teams: TeamsLike = None,
    *,
    actions: float | None = None,
    fights: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> BestChains:
    """Search the allies' chains as `improve_chains` does, and score the result on other fights.

    Args:
        teams: The encounter, or the name of a scenario.
        actions: How many actions of units the search may simulate.
        fights: The number of simulated fights behind each score.
        seed: Seeds the search and the fights.
        workers: The number of threads, which changes no result.
        budget: Any other limits on the work.

    Returns:
        The allies on the chains found. It has their results on those chains, on their own chains,
        and when they always attack.

    Raises:
        InputError: An argument is invalid.
    """
    written = find_teams(teams)
    budget = budget.but(fights=fights, workers=workers)
    found = improve_chains(written, actions=actions, seed=seed, budget=budget)
    final = partial(assess, seed=derive_seed(seed, "final score"), budget=budget)
    return BestChains(
        teams=found,
        as_written=final(written),
        all_out=final(written.with_chains([ALL_OUT])),
        best=final(found),
    )
