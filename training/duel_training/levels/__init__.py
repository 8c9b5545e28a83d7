"""Training one agent on many generated levels."""
