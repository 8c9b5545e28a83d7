"""Agents from the runs and the files that hold them."""
