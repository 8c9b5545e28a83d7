"""Reading what people type, paste and save, for both games.

A "sheet" is one record, such as a hero, as a mapping from field names to values. `sheets.py` is the
way in: it tells a file's format, and calls the module that reads it. `fields.py` types the values.
"""
