"""Searching for the scripts that players can use: chains and playbooks."""
