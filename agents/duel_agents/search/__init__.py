"""Searching for the scripts that players can use: chains and playbooks.

A chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines.
"""
