"""A run from start to finish, in three steps: learn, export, report."""
