"""The second step of a run: from what was learned to chains, a playbook and the results.

Nothing here trains a network, or imports `learning`.
"""
