"""Many heroes or agents against each other, as they are."""
