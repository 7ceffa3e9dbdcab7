"""A call's inputs: sorted into ports, given their dtypes, and converted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InvalidArgumentError
from ..model import ANY_COUNT, Op, Port
from ..model.dtypes import GE_NUMBERS
from . import arrays
from .dtypes import Array, name_of
from .tensor_spec import TensorSpec

MAX_LIST_LENGTH = 65536

type Operand = Array | TensorSpec
# The tensors of each port: none for an absent one, any number for a list.
type Groups = list[list[Operand]]


def dtype_of(operand: Operand) -> str | None:
    if isinstance(operand, np.ndarray):
        return name_of(operand.dtype)
    return None if operand.dtype is None else str(operand.dtype)


def declared_length(op: Op, port: Port, attrs: Mapping[str, Any]) -> int | None:
    """How many tensors the port has, if it is present. None where the attributes do not say."""
    length = attrs.get(name) if (name := op.length_of(port)) else 1
    return len(length) if isinstance(length, tuple) else length


def split_flat(op: Op, attrs: Mapping[str, Any], flat: Any) -> list[Any]:
    """From the flat list that `execute` takes to one value for each port."""
    if not isinstance(flat, list | tuple):
        raise InvalidArgumentError(
            f"{op.name}: inputs must be a list of tensors, not {type(flat).__name__}"
        )
    lengths = [declared_length(op, port, attrs) for port in op.inputs]
    open_lists = [
        op.length_of(port) for port, n in zip(op.inputs, lengths, strict=True) if n is None
    ]
    if len(open_lists) > 1 and (len(set(open_lists)) > 1 or ANY_COUNT in open_lists):
        raise InvalidArgumentError(
            f"{op.name}: a flat list cannot be split between its lists of inputs; give their "
            "lengths as attributes, or call the op through `ops`"
        )
    share = max(len(flat) - sum(filter(None, lengths)), 0) // max(len(open_lists), 1)
    values, position = [], 0
    for port, length in zip(op.inputs, lengths, strict=True):
        width = share if length is None else length
        taken = list(flat[position : position + width])
        position += len(taken) if port.optional else width
        values.append(taken if op.is_list(port) else next(iter(taken), None))
    if position != len(flat):
        names = ", ".join(
            f"{op.length_of(port)} * {port.name}" if op.is_list(port) else port.name
            for port in op.inputs
        )
        raise InvalidArgumentError(
            f"{op.name}: got {len(flat)} inputs, but takes {position} ({names})"
        )
    return values


def _read(op: Op, port: Port, value: Any) -> list[arrays.Given | TensorSpec]:
    is_list = op.is_list(port)
    if is_list and not isinstance(value, list | tuple):
        raise InvalidArgumentError(f"{op.name}: input '{port.name}' must be a list of tensors")
    if is_list and len(value) > MAX_LIST_LENGTH:
        raise InvalidArgumentError(
            f"{op.name}: input '{port.name}' has {len(value)} tensors, but a list holds at most "
            f"{MAX_LIST_LENGTH}"
        )
    items = value if is_list else [] if value is None and port.optional else [value]
    try:
        return [item if isinstance(item, TensorSpec) else arrays.read(item) for item in items]
    except ValueError as error:
        raise InvalidArgumentError(f"{op.name}: input '{port.name}' {error}") from None


def _not_allowed(op: Op, port: Port, dtype: str) -> InvalidArgumentError:
    allowed = ", ".join(op.dtypes_of(port) or GE_NUMBERS)
    return InvalidArgumentError(
        f"{op.name}: input '{port.name}' is {dtype}, but must be one of {allowed}"
    )


def _settle(op: Op, members: list[tuple[Port, arrays.Given | TensorSpec]]) -> str | None:
    """The dtype of tensors that must share one: that of the typed ones, if there are any."""
    port = members[0][0]
    allowed = op.dtypes_of(port)
    found: dict[str, Port] = {}
    plain = []
    for owner, item in members:
        if isinstance(item, arrays.Given) and not item.typed:
            plain.append(item)
            if allowed and not arrays.may_become(item, allowed):
                raise _not_allowed(op, owner, name_of(item.array.dtype))
        elif dtype := dtype_of(item if isinstance(item, TensorSpec) else item.array):
            found.setdefault(dtype, owner)
    if len(found) > 1:
        (first, a), (second, b) = list(found.items())[:2]
        raise InvalidArgumentError(
            f"{op.name}: input '{a.name}' is {first} and input '{b.name}' is {second}, but both "
            f"must be of one type {port.variable}; convert one"
        )
    for dtype, owner in found.items():
        if dtype not in (allowed or GE_NUMBERS):
            raise _not_allowed(op, owner, dtype)
        return dtype
    attr = op.attrs_by_name.get(port.variable or "")
    default = attr.default if attr and isinstance(attr.default, str) else None
    return arrays.choose_dtype(plain, allowed, default) if plain else None


def convert_inputs(op: Op, attrs: Mapping[str, Any], values: Sequence[Any]) -> Groups:
    """Takes one value for each port. Specs pass as they are."""
    read = [_read(op, port, value) for port, value in zip(op.inputs, values, strict=True)]
    settled: dict[str, str | None] = {}

    def dtype_for(port: Port, index: int, item: arrays.Given | TensorSpec) -> str | None:
        if port.variable and port.variable in attrs:
            stated = attrs[port.variable]
            return str(stated[min(index, len(stated) - 1)] if isinstance(stated, tuple) else stated)
        if len(allowed := op.dtypes_of(port)) == 1:
            return allowed[0]
        if port.variable is None or op.is_type_list(port):
            return _settle(op, [(port, item)])
        if port.variable not in settled:
            sharing = zip(op.inputs, read, strict=True)
            members = [
                (p, each) for p, items in sharing if p.variable == port.variable for each in items
            ]
            settled[port.variable] = _settle(op, members)
        return settled[port.variable]

    groups: Groups = []
    for port, items in zip(op.inputs, read, strict=True):
        length = declared_length(op, port, attrs)
        if op.is_list(port) and length not in (None, len(items)):
            raise InvalidArgumentError(
                f"{op.name}: input '{port.name}' has {len(items)} tensors, but "
                f"{op.length_of(port)} says {length}"
            )
        groups.append([])
        for index, item in enumerate(items):
            dtype = dtype_for(port, index, item)
            try:
                if isinstance(item, arrays.Given):
                    groups[-1].append(arrays.convert(item, dtype or ""))
                elif dtype_of(item) in (None, dtype):
                    groups[-1].append(item)
                else:
                    raise ValueError(f"is {item.dtype}, but must be {dtype}")
            except ValueError as error:
                raise InvalidArgumentError(f"{op.name}: input '{port.name}' {error}") from None
    return groups


def by_port(op: Op, ports: Sequence[Port], groups: Sequence[list[Any]]) -> list[Any]:
    """One value for each port: a list, a tensor or None."""
    return [
        g if op.is_list(port) else g[0] if g else None
        for port, g in zip(ports, groups, strict=True)
    ]
