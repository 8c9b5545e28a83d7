"""Reading what people type and save, for both games."""
