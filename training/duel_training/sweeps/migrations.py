"""Reading the results of a sweep that format 1 stored: of scenarios, or of levels."""

from typing import Any

from duel_training.sweeps.results import BEST_CHAIN

Content = dict[str, Any]


def results_from_format_1(content: Content) -> Content:
    read = _of_levels if "difficulty" in content else _of_scenarios
    references, cells = read(content)
    observation = content.get("observation", "relative")
    failures = [{"observation": observation} | _entrant(each) for each in content["failures"]]
    return content | {"references": references, "cells": cells, "failures": failures}


def _of_scenarios(content: Content) -> tuple[list[Content], list[Content]]:
    references = []
    for old in content["references"]:
        baselines = {
            "sheet's chain": {"agent_score": old["sheet"]},
            BEST_CHAIN: {"agent_score": old["best_chain"], "chain": old["best_chain_text"]},
        }
        if old.get("best_playbook") is not None:
            found = {"agent_score": old["best_playbook"], "playbook": old["best_playbook_text"]}
            baselines["best playbook found"] = found
        references.append(old | {"optimum": old["best_response"], "baselines": baselines})
    shared = {"observation": content["observation"], "planned_steps": content.get("steps")}
    cells = [shared | (old.get("simulated") or {}) | _entrant(old) for old in content["cells"]]
    return references, cells


def _of_levels(content: Content) -> tuple[list[Content], list[Content]]:
    scenario = f"{content['difficulty']} levels"
    stored = content["baselines"] or {}
    reference = {
        "scenario": scenario,
        "optimum": stored.get("optimum"),
        "baselines": {name: _outcome(each) for name, each in stored.get("regrets", {}).items()},
        "training_optima": content["training_optima"],
    }
    cells = [
        _entrant(old)
        | _outcome(old["test"])
        | {"scenario": scenario, "regret": old["mean_regret"]}
        | {"curve": [point | {"split": "test"} for point in old.get("curve", ())]}
        for old in content["cells"]
    ]
    return [reference], cells


def _entrant(old: Content) -> Content:
    return old | {"settings": old.get("settings") or {}}


def _outcome(old: Content) -> Content:
    """Format 1 kept the interval of the regret, and not of the score."""
    optimum = old["score"] + old["mean_regret"]
    low, high = old["ci95"]
    return old | {"agent_score": old["score"], "ci95": (optimum - high, optimum - low)}
