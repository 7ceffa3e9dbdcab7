"""The one place where attribute values are checked against their declarations."""

import math
import numbers
import operator
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InvalidArgumentError
from ..model import Attr
from . import arrays
from .dtypes import Array, parse_dtype
from .tensor_spec import TensorSpec

_BOOLS = (bool, np.bool_)


def _scalar(value: Any) -> Any:
    """The number in an array or tensor of no dimensions."""
    return (
        arrays.read(value).array[()]
        if hasattr(value, "__array__") and not isinstance(value, np.generic)
        else value
    )


def _int(value: Any) -> int:
    value = _scalar(value)
    if isinstance(value, float | np.floating) and math.isfinite(value) and value == int(value):
        value = int(value)
    if isinstance(value, _BOOLS) or not isinstance(value, numbers.Integral):
        raise ValueError("must be an integer")
    if not -(2**63) <= operator.index(value) < 2**63:
        raise ValueError("must fit in int64")
    return operator.index(value)


def _float(value: Any) -> float:
    value = _scalar(value)
    if isinstance(value, _BOOLS) or not isinstance(value, numbers.Real):
        raise ValueError("must be a real number")
    # Halfway between the largest float32 and the next power of two.
    exact: Any = float(value) if isinstance(value, np.generic) else value
    if 2**128 - 2**103 <= abs(exact) < math.inf:
        raise ValueError("must fit in float32")
    return float(np.float32(float(value)))


def _bool(value: Any) -> bool:
    if not isinstance(value := _scalar(value), _BOOLS):
        raise ValueError("must be True or False")
    return bool(value)


def _string(value: Any) -> bytes:
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if not isinstance(value, str | bytes):
        raise ValueError("must be a string")
    return value.encode(errors="surrogateescape") if isinstance(value, str) else bytes(value)


def _items(value: Any, noun: str) -> Any:
    if isinstance(value, str | bytes | Mapping | set | frozenset) or not isinstance(
        value, Iterable
    ):
        raise ValueError(f"must be {noun}")
    if hasattr(value, "__array__"):
        if (array := arrays.read(value).array).ndim == 0:
            raise ValueError(f"must be {noun}")
        return array
    return value if isinstance(value, list | tuple) else list(value)


def _shape(value: Any) -> tuple[int, ...]:
    dims = tuple(
        -1 if dim is None else _int(dim) for dim in _items(value, "a shape, such as [2, None]")
    )
    if dims != (-2,) and min(dims, default=0) < -1:
        raise ValueError("must have no negative size")
    return dims


def _tensor(value: Any) -> Array:
    array = arrays.read(value).array
    return arrays.convert(arrays.Given(array, True), parse_dtype(array.dtype)).copy()


def _function(value: Any) -> str:
    name = (
        value
        if isinstance(value, str)
        else getattr(value, "name", getattr(value, "__name__", None))
    )
    if not isinstance(name, str):
        raise ValueError("must be a function or the name of one")
    return name


def _named_attrs(value: Any) -> Any:
    if not isinstance(value, Mapping) and value != "":
        raise ValueError("must be a mapping")
    return dict(value)


_READERS: dict[str, Callable[[Any], Any]] = {
    "int": _int,
    "float": _float,
    "bool": _bool,
    "string": _string,
    "enum": _string,
    "bytes": _string,
    "shape": _shape,
    "tensor_shape": lambda spec: tuple(spec.to_ge()[1]),
    "tensor": _tensor,
    "func": _function,
    "named_attrs": _named_attrs,
}


def _read_one(attr: Attr, value: Any) -> Any:
    if attr.kind == "type":
        value = parse_dtype(value, (*map(str, attr.choices), *np.atleast_1d(attr.default or ())))
    else:
        value = _READERS[attr.kind](value)
    if not attr.allowed:
        return value
    for choice in attr.choices:
        known: Any = str(choice).encode() if isinstance(value, bytes) else choice
        if value == known or (attr.kind == "enum" and value.lower() == known.lower()):
            return known
    raise ValueError(f"must be one of {', '.join(map(repr, attr.choices))}")


def _floats_at_once(items: Any) -> Array | None:
    """Vocabularies have millions of weights. None if an element needs a closer look."""
    if not isinstance(items, np.ndarray):
        if not set(map(type, items)) <= {float, int, np.float32, np.float64, np.int64, np.int32}:
            return None
        try:
            items = np.fromiter(items, np.float64, len(items))
        except OverflowError:
            return None
    if items.ndim != 1 or items.dtype.kind not in "iuf":
        return None
    with np.errstate(over="ignore"):
        rounded: Array = items.astype(np.float32)
    infinite = np.isinf(rounded)
    return None if infinite.any() and not np.isinf(items[infinite]).all() else rounded


def _read(attr: Attr, value: Any, depth: int, label: str) -> Any:
    try:
        if depth == 0:
            return _read_one(attr, value)
        items = _items(value, f"a list of {'lists of ' * (depth - 1)}{attr.kind} values")
    except ValueError as error:
        raise InvalidArgumentError(f"{label} is {reprlib.repr(value)}, but {error}") from None
    if attr.kind == "float" and (floats := _floats_at_once(items)) is not None:
        return floats
    values = tuple(_read(attr, item, depth - 1, f"{label}[{i}]") for i, item in enumerate(items))
    return np.array(values, np.float32) if attr.kind == "float" else values


def check_attr(op: str, attr: Attr, value: Any) -> Any:
    """The value in its canonical form, which nothing else refers to. None means the default."""
    if value is None and attr.default is None:
        if attr.optional:
            return None
        raise InvalidArgumentError(f"{op}: the required attribute '{attr.name}' is missing")
    label = f"{op}: attribute {attr.name}"
    value = _read(attr, attr.default if value is None else value, attr.depth, label)
    if attr.minimum is not None and (len(value) if attr.depth else value) < attr.minimum:
        amount = f"has length {len(value)}" if attr.depth else f"is {value}"
        raise InvalidArgumentError(f"{label} {amount}, but must be at least {attr.minimum}")
    return value


def as_plain(value: Any) -> Any:
    """A canonical value as Python's own lists, strings and numbers."""
    if isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.ndim == 1):
        return list(map(as_plain, value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return value.item() if isinstance(value, np.generic) else value


def is_default(attr: Attr, value: Any) -> bool:
    """For a value in its canonical form."""
    default = check_attr("", attr, None)
    return np.array_equal(value, default) if isinstance(value, np.ndarray) else value == default


def guess_attr(name: str, value: Any) -> Attr:
    """The declaration that a value suggests, for kernels that come with no prototype."""
    if isinstance(value, list | tuple):
        items = [guess_attr(name, item) for item in value] or [Attr(name)]
        widest = next((item for item in items if item.kind == "float"), items[0])
        return replace(widest, depth=widest.depth + 1)
    kinds: list[tuple[Any, str]] = [
        (_BOOLS, "bool"),
        (numbers.Integral, "int"),
        (numbers.Real, "float"),
        ((str, bytes), "string"),
        ((type, np.dtype), "type"),
        (TensorSpec, "tensor_shape"),
    ]
    kind = next((kind for types, kind in kinds if isinstance(value, types)), "tensor")
    return Attr(name, kind=kind)
