"""Attribute values in the forms that survive GE's parser. The plug-in's `OnnxNode` reads them."""

import json
import math
from typing import Any

from ..codegen.onnx_files import onnx
from ..model import Attr
from ..model.dtypes import ONNX_NAMES, ONNX_NUMBERS
from ..runtime.attributes import as_plain

KINDS = ("int", "float", "bool", "string", "enum", "type", "shape")

_Type = onnx.AttributeProto


def _depth(attr: Attr) -> int:
    return attr.depth + (attr.kind == "shape")


def encode(attr: Attr, value: Any) -> Any:
    """For a canonical value. Raises ValueError with the end of a sentence about it."""
    depth, plain = _depth(attr), as_plain(value)
    items = plain if depth else [plain]
    if attr.kind == "float":
        # The parser keeps six digits of a lone float, and no infinity or NaN of a list.
        if all(map(math.isfinite, items)):
            return _Type(name=attr.name, type=_Type.FLOATS, floats=items)
        return _Type(name=attr.name, type=_Type.STRINGS, strings=[repr(x).encode() for x in items])
    if depth == 2:
        rows = [json.dumps(row).encode() for row in items]
        return _Type(name=attr.name, type=_Type.STRINGS, strings=rows)
    if attr.kind in ("string", "enum") and not depth:
        return _Type(name=attr.name, type=_Type.STRING, s=value)
    if attr.kind == "string":
        try:
            return _Type(name=attr.name, type=_Type.STRINGS, strings=[x.encode() for x in items])
        except UnicodeError:
            raise ValueError("has bytes that are not UTF-8, which GE drops from a list") from None
    numbers = [ONNX_NUMBERS[x] if attr.kind == "type" else int(x) for x in items]
    if depth:
        return _Type(name=attr.name, type=_Type.INTS, ints=numbers)
    return _Type(name=attr.name, type=_Type.INT, i=numbers[0])


def _item(attr: Attr, item: Any) -> Any:
    if _depth(attr) == 2:
        return json.loads(item) if isinstance(item, bytes) else item
    if attr.kind == "float" and isinstance(item, bytes):
        return float(item)
    if attr.kind == "bool" and isinstance(item, int):
        return bool(item)
    return ONNX_NAMES.get(item, f"ONNX's dtype {item}") if attr.kind == "type" else item


def decode(attr: Attr, attribute: Any) -> Any:
    """Takes ONNX's usual forms too. The value has yet to be checked against `attr`."""
    lists = {_Type.FLOATS: "floats", _Type.INTS: "ints", _Type.STRINGS: "strings"}
    scalars = {_Type.FLOAT: "f", _Type.INT: "i", _Type.STRING: "s"}
    if attribute.type in scalars:
        return _item(attr, getattr(attribute, scalars[attribute.type]))
    if attribute.type not in lists:
        raise ValueError(
            f"is a {_Type.AttributeType.Name(attribute.type)}, but must be {attr.type}"
        )
    items = [_item(attr, item) for item in getattr(attribute, lists[attribute.type])]
    return items[0] if attr.type == "float" and len(items) == 1 else items
