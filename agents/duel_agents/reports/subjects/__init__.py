"""The words for each kind of result, in a module that loads on first use.

Each has a function `report`, and most have an `answer`: the few sentences that open it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
