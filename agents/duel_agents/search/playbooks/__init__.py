"""Finding playbooks: the strongest for a matchup, or the nearest to an agent.

A playbook is a decision list: lines of "if these tests hold, play this chain", ending in `else`.
Both searches are one local search. Rollouts estimate each move's value in the states that the
present playbook visits, new lines are fitted to those values, and the edited playbooks are compared
on common random numbers. `best_playbook.py` and `distillation.py` are the entry points, and
`settings.py` has the numbers.
"""
