"""Playing several fights at once, in the lanes of vector instructions."""
