"""Scoring and watching one agent."""
