"""Dtypes by name, as NumPy has them and as GE numbers them."""

from typing import Any

import numpy as np

from ..errors import UnimplementedError
from ..model.dtypes import DTYPES, GE_NUMBERS

type Array = np.ndarray[Any, np.dtype[Any]]

GE_UNDEFINED = DTYPES["undefined"].ge_number or 0
NAMES = {number: name for name, number in GE_NUMBERS.items()}

_PYTHON_TYPES = (bool, int, float, complex, str, bytes, object)
# dtype.name is slow enough to show in a small call.
_NAMES_BY_CHAR = {char: np.dtype(char).name for char in "?bhilqBHILQefdFD"} | dict.fromkeys(
    "SUOT", "string"
)


def name_of(dtype: np.dtype[Any]) -> str:
    return (_NAMES_BY_CHAR.get(dtype.char) if dtype.isbuiltin != 2 else None) or dtype.name


def numpy_dtype(dtype: str | int) -> np.dtype[Any]:
    """Takes a name or GE's number."""
    name = dtype if isinstance(dtype, str) else NAMES.get(dtype, f"GE type {dtype}")
    if name not in GE_NUMBERS:
        raise UnimplementedError(f"NumPy has no dtype for {name}")
    if name == "bfloat16":
        import ml_dtypes

        bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    return np.dtype(object if name == "string" else name)


def parse_dtype(value: object, others: tuple[str, ...] = ()) -> str:
    """The name of a dtype, however it is spelled. `others` are further names to accept."""
    name = value
    if isinstance(value, np.dtype):
        name = name_of(value)
    elif isinstance(value, type) and (issubclass(value, np.generic) or value in _PYTHON_TYPES):
        name = name_of(np.dtype(value))
    elif type(value).__module__.partition(".")[0] in ("tensorflow", "torch"):
        name = getattr(value, "name", None) or str(value).removeprefix("torch.")
    if isinstance(name, str) and (name in GE_NUMBERS or name in others):
        return name
    reason = "GE and TensorFlow number dtypes differently, so it " * isinstance(
        value, int | np.integer
    )
    raise ValueError(
        f"{reason}must be a dtype, such as np.int32, np.dtype('int32') or one of the names "
        + ", ".join(GE_NUMBERS)
    )
