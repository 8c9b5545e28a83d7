"""Why a matchup goes as it does."""
