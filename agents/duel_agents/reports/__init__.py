"""Showing a result: blocks of text, tables and figures, for a terminal or a page."""
