"""The environments' base classes, for both games."""
