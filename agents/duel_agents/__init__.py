"""Who plays, and how well: evaluation, chain search, tournaments and the exact solver.

The names in `__init__.pyi` are the public interface, and load on first use. Modules below this one
are internal, but for `duel_agents.skirmish`.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name != "skirmish"]  # Each package has one of its own.
