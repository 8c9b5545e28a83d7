"""Public names that load their module on first use, so that importing a package stays quick."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(package: str, modules: Mapping[str, tuple[str, ...]]) -> Callable[[str], Any]:
    """A module `__getattr__`, from the names that each of the package's modules defines."""

    def find(name: str) -> Any:
        for module, names in modules.items():
            if name in names:
                return getattr(import_module(f"{package}.{module}"), name)
            if name == module:
                return import_module(f"{package}.{module}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
