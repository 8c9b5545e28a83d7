"""Many heroes at once: their best chains, their upgrades, and the worth of the powers."""
