"""The files that players keep: heroes, chains and playbooks."""
