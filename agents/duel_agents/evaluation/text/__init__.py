"""Agents that read a text and reply with one, such as language models."""
