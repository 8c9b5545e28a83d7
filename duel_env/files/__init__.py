"""Reading what users save, and writing what they keep."""
