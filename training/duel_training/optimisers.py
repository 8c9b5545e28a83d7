"""PyTorch's Adam, without the import of PyTorch's compiler.

Each method of a stock optimiser is wrapped to keep `torch.compile` out of it, and the first call of
such a wrapper imports that compiler. We never compile a network, and the import costs a second and
about 100 MB.
"""

from inspect import unwrap

import torch


class LeanAdam(torch.optim.Adam):
    """Adam's own methods, taken out of those wrappers. Its steps and its saved state are the same.

    A model that a user saves names this class, so it must stay importable from here.
    """

    add_param_group = unwrap(torch.optim.Adam.add_param_group)
    zero_grad = unwrap(torch.optim.Adam.zero_grad)
    state_dict = unwrap(torch.optim.Adam.state_dict)
    load_state_dict = unwrap(torch.optim.Adam.load_state_dict)
    step = torch.no_grad()(unwrap(torch.optim.Adam.step))
