"""The run folder and its formats.

A run is one training. Its folder has its description, checkpoints, logs, results and report.
"""
