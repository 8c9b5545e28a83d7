"""The second step of a run: from what was learned to chains, a playbook and the results.

Nothing here trains a network, or imports `learning`.

To export is to find scripts that a person can read and use, and to score them beside the agent. A
chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines.
"""
