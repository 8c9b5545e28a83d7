"""The words for each kind of result, in a module that loads on first use.

Nearly all have a function `report`, and many have an `answer`: the few sentences that open it. A
function named `_on_something` gives the sentences about that thing. `tr` and `trn` translate.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
