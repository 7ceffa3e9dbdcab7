"""Tensors, attributes and output specs as they are written on a command line."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import InvalidArgumentError, NotFoundError
from ..model import Attr
from ..runtime.dtypes import numpy_dtype
from ..runtime.tensor_spec import TensorSpec


def split_assignment(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not has_value:
        raise InvalidArgumentError(f"'{text}' must have the form NAME=VALUE")
    return name.strip(), value


def _load(path: str) -> Any:
    try:
        array = np.load(path)
    except FileNotFoundError:
        raise NotFoundError(f"'{path}' does not exist") from None
    except (ValueError, EOFError, OSError, MemoryError, SyntaxError) as error:
        cause = (
            "it is not a .npy file, or holds Python objects" if "pickle" in str(error) else error
        )
        raise InvalidArgumentError(f"cannot read '{path}': {cause}") from None
    if not isinstance(array, np.ndarray):
        raise InvalidArgumentError(f"'{path}' holds several arrays; save the one you want as .npy")
    # The format cannot name bfloat16.
    return array.view(numpy_dtype("bfloat16")) if array.dtype == np.dtype("V2") else array


def parse_value(name: str, text: str) -> Any:
    """A .npy file, or a literal of JSON or Python."""
    if text.endswith((".npy", ".npz")):
        return _load(text)
    for parse in (json.loads, ast.literal_eval, float):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text.strip())
    raise InvalidArgumentError(
        f"{name}={text} is neither a .npy file nor a literal such as [[1, 2]]"
    )


def parse_attr(name: str, text: str, attr: Attr | None) -> Any:
    """Text stays text where the attribute is declared as such, or is no literal and undeclared."""
    if attr and not attr.depth and attr.kind in ("string", "enum", "type", "bytes"):
        return text
    try:
        return parse_value(name, text)
    except InvalidArgumentError:
        if attr:
            raise
        return text


def parse_output(text: str) -> TensorSpec:
    match = re.fullmatch(r"(\w+)\[((?:(?:\.\.)?\d+,?)*)\]", text.replace(" ", ""))
    if not match:
        raise InvalidArgumentError(
            f"--output is '{text}', but must look like float32[2,3], or int64[..10] for a bound"
        )
    dims = re.findall(r"(\.\.)?(\d+)", match[2])
    return TensorSpec(
        match[1], [None if bounded else int(n) for bounded, n in dims], [int(n) for _, n in dims]
    )
