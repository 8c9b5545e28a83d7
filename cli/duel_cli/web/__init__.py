"""The web page of `duel serve`, which parses input, calls the library and shows the result.

`server.py` serves it, and `tabs.py` handles each browser tab's WebSocket. A tab changes its tables
of heroes through `editing.py`, and gets its figures from `answers/`.
"""
