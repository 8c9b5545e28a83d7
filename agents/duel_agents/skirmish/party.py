"""How a party does as written, all out, and on the best chains found."""

from dataclasses import dataclass
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.reports.blocks import Block, Script, Table, Text, aside
from duel_agents.reports.report import Report
from duel_agents.reports.words import cell, how_sure, range_of, reach, share, shift
from duel_agents.scores import Gain, cut_off_warnings
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.evaluation import assess
from duel_agents.skirmish.search import improve_chains
from duel_env.common.language import numeral, placed, tr
from duel_env.common.seeds import derive_seed
from duel_env.common.writing import PathLike
from duel_env.skirmish import Teams, save_teams
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.teams import TEAMS_FORMAT, TeamsLike, find_teams


@dataclass(frozen=True)
class BestChains:
    """`teams` has the allies on the best chains found, which are not proved to be the best."""

    teams: Teams
    as_written: Assessment
    all_out: Assessment
    best: Assessment

    @property
    def score(self) -> float:
        return self.best.result.score

    @property
    def chains(self) -> dict[str, str]:
        """Each ally's chain, and its pet's, by label."""
        chains = {}
        for label, ally in zip(self.teams.labels[0], self.teams.allies, strict=True):
            chains[label] = str(ally.behaviour)
            chains |= (
                {tr("{label}'s pet", label=label): str(ally.pet_behaviour)} if ally.summons else {}
            )
        return chains

    @property
    def plays(self) -> dict[str, Assessment]:
        return {
            tr("as written"): self.as_written,
            tr("all out"): self.all_out,
            tr("best chains"): self.best,
        }

    @property
    def warnings(self) -> list[str]:
        return cut_off_warnings(
            ((n, each.result) for n, each in self.plays.items()), "`max_rounds=`"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            **self.best.to_json(),
            "chains": self.chains,
            "as_written": self.as_written.to_json(),
            "all_out": self.all_out.to_json(),
            "teams": {"format": TEAMS_FORMAT} | self.teams.to_mapping(),
        }

    def script(self) -> Script:
        return Script("\n".join(placed(label, chain) for label, chain in self.chains.items()))

    def comparison(self) -> list[Block]:
        """The wins, the rounds and each ally's risk, for the three ways to play."""
        plays, allies = self.plays.values(), self.teams.labels[0]
        rows: list[list[object]] = [
            [tr("wins"), *(cell(each.result) for each in plays)],
            [tr("rounds"), *(numeral(each.rounds, ",.1f") for each in plays)],
        ]
        for place, label in enumerate(allies):
            rows.append(
                [
                    tr("{label} dies", label=label),
                    *(share(each.deaths[place].risk) for each in plays),
                ]
            )
        risks = ((risk.risk, risk.ci95) for each in plays for risk in each.deaths)
        return [
            Table([tr("the party"), *self.plays], rows),
            aside(
                tr(
                    "All out is {all_out} for everyone. A risk of death is within {margin}.",
                    all_out=ALL_OUT,
                    margin=reach(risks),
                )
            ),
            how_sure(each.result for each in plays),
        ]

    def report(self) -> Report:
        before, after = self.as_written.result, self.best.result
        told = tr("On the best chains found, the party wins {shift}", shift=shift(before, after))
        if not Gain.between(before, after).is_clear:
            told += tr(
                ", which is too close to call ({interval}, then {other_interval})",
                interval=range_of(before),
                other_interval=range_of(after),
            )
        blocks = [Text(f"{told}."), self.script(), *self.comparison()]
        return Report(tr("The best chains: {name}", name=self.teams.name), blocks, self.warnings)

    def save(self, path: PathLike) -> None:
        """A team file with the new chains: YAML or JSON."""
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
    """Search as `improve_chains` does, and score the result on other fights."""
    written, budget = find_teams(teams), budget.but(fights=fights, workers=workers)
    found = improve_chains(written, actions=actions, seed=seed, budget=budget)
    lineups = written, written.with_chains([ALL_OUT]), found
    dice = derive_seed(seed, "final score")
    return BestChains(found, *(assess(each, seed=dice, budget=budget) for each in lineups))
