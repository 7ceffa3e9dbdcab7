"""The JSON that the vendor's msopgen takes."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...model import ANY_COUNT, Attr, Op, Port, TypeVariable
from ...model.dtypes import expand
from ..diagnostics import Location, problem, read_text
from ..names import snake_case
from .found import Definition, Found
from .values import as_kind, known_dtypes

_KINDS = {"str": "string", "datatype": "type"} | {
    k: k for k in ("int", "float", "bool", "string", "type", "tensor")
}
# MindSpore's files join a dtype and a format, as in F16_NCHW.
_MINDSPORE_TYPE = re.compile(r"(BOOL|[IUFC]\d+)_\w+")
_MINDSPORE_PREFIXES = {"I": "int", "U": "uint", "F": "float", "C": "complex"}


class _OpReader:
    def __init__(self, entry: dict[str, Any], where: Location, found: Found) -> None:
        self.entry, self.where, self.found = entry, where, found
        self.name = str(entry.get("op"))
        self.ignored: set[str] = set(entry) - {"op", "input_desc", "output_desc", "attr"}

    def repair(self, message: str) -> None:
        self.found.repair(self.name, self.where, message)

    def items(self, key: str, known: set[str]) -> list[dict[str, Any]]:
        items = self.entry.get(key) or []
        if not isinstance(items, list) or not all(
            isinstance(i, dict) and isinstance(i.get("name"), str) for i in items
        ):
            raise problem(self.where, f'"{key}" must be a list of objects that each have a "name"')
        self.ignored.update(key for item in items for key in item.keys() - known)
        return items

    def param_type(self, item: dict[str, Any], choices: tuple[str, ...]) -> str:
        written = str(item.get("param_type")).lower()
        if written not in choices:
            self.repair(
                f"'{item['name']}' has the param_type {item.get('param_type')!r}; read as required"
            )
        return written if written in choices else "required"

    def dtype(self, owner: str, word: object) -> str:
        text = str(word).strip()
        if match := _MINDSPORE_TYPE.fullmatch(text):
            self.ignored.add("format")
            text = _MINDSPORE_PREFIXES.get(match[1][0], "B") + match[1][1:]
        if not (dtype := known_dtypes(text)):
            raise problem(self.where, f"'{owner}' has the unknown type {word!r}")
        return dtype

    def ports(self, key: str, choices: tuple[str, ...]) -> list[Port]:
        """Each port's dtypes are as written: the nth of every port go together."""
        ports = []
        for item in self.items(key, {"name", "param_type", "type"}):
            name, written, kind = item["name"], item.get("type"), self.param_type(item, choices)
            words = written if isinstance(written, list) and written else str(written).split(",")
            dtypes = tuple(self.dtype(name, word) for word in words)
            count = ANY_COUNT if kind == "dynamic" else None
            ports.append(Port(name, name, dtypes, count=count, optional=kind == "optional"))
        return ports

    def attr(self, item: dict[str, Any]) -> Attr:
        name, written = item["name"], re.sub(r"[\W_]", "", str(item.get("type"))).lower()
        base = re.sub("^(list)+", "", written)
        kind, depth = _KINDS.get(base), (len(written) - len(base)) // len("list")
        if kind is None or depth > (2 if kind == "int" else 1):
            raise problem(
                self.where, f"attribute '{name}' has the unknown type {item.get('type')!r}"
            )
        is_optional = self.param_type(item, ("required", "optional")) == "optional"
        value = item.get("default_value")
        if value is None or not is_optional:
            if is_optional or value not in (None, ""):
                fault = (
                    "optional but has no default" if is_optional else "required but has a default"
                )
                self.repair(f"attribute '{name}' is {fault}; read as required")
            return Attr(name, name, kind, depth)
        try:
            if isinstance(value, str) and (depth or kind in ("int", "float", "bool")):
                value = json.loads(value.lower() if kind == "bool" else value)
            if kind == "type":
                value = (
                    [self.dtype(name, word) for word in value] if depth else self.dtype(name, value)
                )
            default = as_kind(value, kind, depth)
        except ValueError, TypeError, RecursionError:
            raise problem(
                self.where, f"the default of '{name}', {value!r}, is not of type {written}"
            ) from None
        return Attr(name, name, kind, depth, default, default)

    def read(self) -> Op:
        inputs = self.ports("input_desc", ("required", "optional", "dynamic"))
        outputs = self.ports("output_desc", ("required", "dynamic"))
        attrs = tuple(
            map(self.attr, self.items("attr", {"name", "param_type", "type", "default_value"}))
        )
        columns = dict.fromkeys(
            port.dtypes for port in inputs + outputs if len(expand(port.dtypes)) > 1
        )
        taken = {port.name for port in inputs} | {attr.name for attr in attrs}
        labels = (
            name for name in (f"T{i + 1}" if i else "T" for i in range(1000)) if name not in taken
        )
        variables = dict(zip(columns, labels, strict=False))
        if len(variables) > 1:
            self.repair(
                f"{', '.join(variables.values())} vary together in the file, but are independent "
                "here"
            )
        if self.ignored:
            self.repair(f"not kept: {', '.join(sorted(self.ignored))}")

        def shared(port: Port) -> Port:
            if port.dtypes in variables:
                return replace(port, dtypes=(), variable=variables[port.dtypes])
            return replace(port, dtypes=expand(port.dtypes))

        return Op(
            name=self.name,
            snake_name=snake_case(self.name),
            kernel=False,
            types=tuple(
                TypeVariable(name, tuple(dict.fromkeys(column)))
                for column, name in variables.items()
            ),
            inputs=tuple(map(shared, inputs)),
            attrs=attrs,
            outputs=tuple(map(shared, outputs)),
        )


def read_msopgen(path: Path, found: Found) -> None:
    text = read_text(path)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise problem(
            Location(str(path), error.lineno, error.colno), f"invalid JSON: {error.msg}"
        ) from None
    except RecursionError, ValueError:
        raise problem(
            Location(str(path)), "the JSON nests too deeply, or has an absurd number"
        ) from None
    line, position = 1, 0
    starts = re.finditer(r'"op"\s*:', text)
    for entry in document if isinstance(document, list) else [document]:
        if not isinstance(entry, dict) or not isinstance(entry.get("op"), str):
            raise problem(
                Location(str(path), line), 'expected a list of objects that each have an "op" name'
            )
        if start := next(starts, None):
            line, position = line + text.count("\n", position, start.start()), start.start()
        reader = _OpReader(entry, Location(str(path), line), found)
        with found.reading(reader.name):
            found.definitions.append(Definition(reader.read(), reader.where))
