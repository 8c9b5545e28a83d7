"""Finding playbooks: the strongest for a matchup, or the nearest to an agent.

Both are one local search. Rollouts tell what each move is worth where the present playbook goes,
lines are fitted to that, and the fitted playbooks race on common random numbers.
"""
