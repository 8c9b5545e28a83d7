"""A run from start to finish, in three steps: learn, export, report.

A run is one training, with its folder. The export scores the agent, and finds scripts that a person
can use. Each kind of run has a module with its training function, and `run.py` has what they share.
"""
