"""Reading and writing players' files: heroes, chains, playbooks, house rules and difficulties."""
