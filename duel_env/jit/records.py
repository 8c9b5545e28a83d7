"""NumPy records declared as classes, so that mypy checks the fields that the rules use.

Such a class is never instantiated. Each field is `Annotated[python_type, numpy_type]`: mypy reads
the first, and `record_dtype` the second. There are three forms:

- A number mostly uses one of the aliases below, such as `Int32`.
- A fixed-size array gives its element type and shape: `Annotated[Floats, (np.float64, (4,))]`.
- A nested record gives its class and that class's dtype: `Annotated[Ruleset, RULESET]`.

Compiled code gets elements of an array of the class's dtype, and reads their fields as attributes.
"""

from typing import Annotated, Any, TypeAlias, get_type_hints

import numpy as np

Flag: TypeAlias = Annotated[bool, np.bool_]
Int8: TypeAlias = Annotated[int, np.int8]
Int16: TypeAlias = Annotated[int, np.int16]
Int32: TypeAlias = Annotated[int, np.int32]
Int64: TypeAlias = Annotated[int, np.int64]
Float64: TypeAlias = Annotated[float, np.float64]


def record_dtype(record: type) -> np.dtype[Any]:
    """The dtype with the fields of `record`, each annotated with its NumPy type."""
    hints = get_type_hints(record, include_extras=True)
    return np.dtype([(name, hint.__metadata__[0]) for name, hint in hints.items()], align=True)
