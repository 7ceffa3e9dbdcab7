"""From what callers pass to arrays that a kernel can read. No conversion may change a value,
except that Python floats round to the dtype that is asked for."""

import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .dtypes import GE_NUMBERS, Array, name_of, numpy_dtype

# What plain Python values become, best first. The first of each row is TensorFlow's choice.
_FLOATS = ("float32", "float64", "float16", "bfloat16", "complex64", "complex128")
_INTEGERS = ("int32", "int64", "uint64", "int16", "int8", "uint32", "uint16", "uint8", *_FLOATS)
_PREFERRED = {
    "b": ("bool",),
    "i": _INTEGERS,
    "f": _FLOATS,
    "c": ("complex128", "complex64"),
    "s": ("string",),
}
# Each kind of number may become one of the same or a later kind.
_WIDENING = "ifc"


class Given(NamedTuple):
    """A caller's value as an array. It is `typed` unless it was made of plain Python values."""

    array: Array
    typed: bool


def _kind(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "V":
        return "f" if dtype.name == "bfloat16" else "V"
    return {"u": "i", "S": "s", "U": "s", "O": "s", "T": "s"}.get(dtype.kind, dtype.kind)


def read(value: Any) -> Given:
    """Raises ValueError with the end of a sentence about the value."""
    if type(value) is np.ndarray:
        return Given(value, True)
    if value is None:
        raise ValueError("is None, but is required")
    if getattr(value, "_mask", None) is not None and np.ma.is_masked(value):
        raise ValueError("has masked elements, which a kernel cannot see; fill or drop them")
    leaf = value
    for _ in range(64):
        if not isinstance(leaf, list | tuple | range) or len(leaf) == 0:
            break
        leaf = leaf[0]
    typed = hasattr(leaf, "__array__") or hasattr(leaf, "__dlpack__")
    try:
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            return Given(np.from_dlpack(value), True)
        # As fixed-width strings, numbers would turn into text and trailing NULs would be lost.
        is_text = isinstance(leaf, str | bytes)
        array = np.asarray(value, dtype=object if is_text else None)
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        ragged = "inhomogeneous" in str(error)
        raise ValueError(
            "has rows of unequal length" if ragged else f"is not an array: {error}"
        ) from None
    if not typed and not is_text and _kind(array.dtype) == "s":
        raise ValueError(
            f"is {reprlib.repr(value)}, but must be all strings or all numbers of up to 64 bits"
        )
    return Given(array, typed)


def _refuse_first(changed: Array, array: Array, dtype: str) -> None:
    if changed.any():
        raise ValueError(f"holds {array[changed].flat[0]}, which {dtype} cannot represent")


def _cast(given: Given, dtype: str) -> Array:
    array, target = given.array, numpy_dtype(dtype)
    source_kind, target_kind = _kind(array.dtype), _kind(target)
    if array.size == 0 and (not given.typed or array.dtype == np.float64):
        return np.empty(array.shape, target)
    if target_kind not in _WIDENING[_WIDENING.find(source_kind) :] or source_kind not in _WIDENING:
        raise ValueError(f"is {name_of(array.dtype)}, but must be {dtype}")
    if target_kind == "i":
        if not np.can_cast(array.dtype, target) and array.size:
            limits = np.iinfo(target)
            if int(array.min()) < limits.min or int(array.max()) > limits.max:
                _refuse_first((array < limits.min) | (array > limits.max), array, dtype)
        return array.astype(target, order="C")
    with np.errstate(over="ignore", invalid="ignore"):
        result = array.astype(target, order="C")
        _refuse_first(np.isinf(result) & ~np.isinf(array), array, dtype)
        if given.typed or source_kind == "i":
            back = (result if source_kind == "c" else result.real).astype(array.dtype)
            _refuse_first((back != array) & (array == array), array, dtype)
    return result


def convert(given: Given, dtype: str) -> Array:
    """Raises ValueError with the end of a sentence about the value."""
    array = given.array
    if name_of(array.dtype) != dtype:
        # A dtype that NumPy lacks belongs to an op that is only declared, and that will not run.
        return _cast(given, dtype) if dtype in GE_NUMBERS else array
    if array.dtype.kind == "T":
        return array.astype(object, order="C")
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")


def may_become(value: Given, dtypes: Sequence[str]) -> bool:
    """For plain Python values, by their kind alone."""
    return not value.array.size or not set(dtypes).isdisjoint(_PREFERRED[_kind(value.array.dtype)])


def choose_dtype(values: Sequence[Given], allowed: Sequence[str], default: str | None) -> str:
    """The dtype for plain Python values that share a type variable."""
    kinds = {_kind(value.array.dtype) for value in values if value.array.size}
    preferred = _PREFERRED[max(kinds, key="bifcs".index)] if kinds else ("float32", *_INTEGERS)
    candidates = [name for name in (default, *preferred) if name in preferred]
    usable = [name for name in candidates if name and (not allowed or name in allowed)]
    # The native caller repeats this choice, knowing only which integer dtypes hold the values.
    if default in usable and default in _FLOATS:
        return default
    for name in usable[:-1]:
        try:
            for value in values:
                if value.array.size and _kind(value.array.dtype) == "i":
                    convert(value, name)
        except ValueError:
            continue
        return name
    return usable[-1] if usable else default or allowed[0]
