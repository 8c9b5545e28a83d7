"""Choosing the PyTorch device on which a model learns."""

import torch

from duel_env.common.errors import InputError
from duel_env.common.text import quote


def find_device(name: str | torch.device) -> str:
    """Resolve "auto", or check that a device works: SB3 would fall back on the CPU in silence."""
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.ones(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError):
        found = f"{torch.cuda.device_count()} CUDA devices"
        told = f"PyTorch has no device {quote(str(name))} here, and sees {found}"
        raise InputError(f'{told}: use `device="cpu"`') from None
    return str(device)
