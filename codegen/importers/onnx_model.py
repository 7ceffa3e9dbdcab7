"""The custom nodes of an ONNX model, as ops. All that is known of one is how the model uses it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...model import Attr, Op, Port, TypeVariable
from ...model.dtypes import ONNX_NAMES
from .. import onnx_files
from ..diagnostics import Location, problem
from ..names import IDENTIFIER, MARK_PREFIX, camel_case, snake_case
from ..onnx_files import domain_of, is_standard, onnx
from .found import Definition, Found

_Type = onnx.AttributeProto
_KINDS = {
    _Type.INT: ("int", 0),
    _Type.FLOAT: ("float", 0),
    _Type.STRING: ("string", 0),
    _Type.TENSOR: ("tensor", 0),
    _Type.INTS: ("int", 1),
    _Type.FLOATS: ("float", 1),
    _Type.STRINGS: ("string", 1),
    _Type.TENSORS: ("tensor", 1),
}


class _Uses:
    """Every node of one type."""

    def __init__(self, nodes: Sequence[Any], types: Mapping[str, Any], where: Location) -> None:
        self.nodes, self.types, self.where = nodes, types, where
        # The dtype at each node, for each port that has more than one.
        self.variables: dict[tuple[str | None, ...], str] = {}
        self.remarks: list[str] = []

    def attrs(self) -> tuple[Attr, ...]:
        seen: dict[str, list[Any]] = {}
        for attribute in (each for node in self.nodes for each in node.attribute):
            if not attribute.name.startswith(MARK_PREFIX):
                seen.setdefault(attribute.name, []).append(attribute)
        return tuple(self._attr(name, uses) for name, uses in seen.items())

    def _attr(self, name: str, uses: Sequence[Any]) -> Attr:
        if not IDENTIFIER.fullmatch(name):
            raise problem(self.where, f"the name of attribute {name!r} is no identifier")
        kinds = {_KINDS.get(use.type) for use in uses}
        # An exporter may write a whole number as an integer.
        kinds -= {("int", depth) for depth in (0, 1) if ("float", depth) in kinds}
        if len(kinds) > 1 or (kind := kinds.pop()) is None:
            shown = " and ".join(sorted({_Type.AttributeType.Name(use.type) for use in uses}))
            raise problem(self.where, f"attribute '{name}' is of type {shown}, which no op takes")
        # Our own exports write a float so.
        if all(use.type == _Type.FLOATS and len(use.floats) == 1 for use in uses):
            self.remarks.append(f"attribute '{name}' always has one value; it may be a `float`")
        return Attr(name, kind=kind[0], depth=kind[1], optional=len(uses) < len(self.nodes))

    def _port(self, name: str, values: Sequence[str], is_input: bool) -> Port:
        types = (self.types.get(value) for value in values)
        dtypes = tuple(type and ONNX_NAMES.get(type.elem_type) for type in types)
        known = tuple(dict.fromkeys(filter(None, dtypes)))
        optional = is_input and not all(values)
        if not known:
            self.remarks.append(
                f"the model does not state the dtype of '{name}'; float32 is a guess"
            )
        if len(known) < 2:
            return Port(
                name, dtypes=known or ("float32",), optional=optional, doc=self._doc(values)
            )
        alike = (
            variable
            for other, variable in self.variables.items()
            if all(a in (b, None) for a, b in zip(dtypes, other, strict=True))
        )
        if not (variable := next(alike, None)):
            variable = self.variables[dtypes] = f"T{len(self.variables) or ''}"
        return Port(name, variable=variable, optional=optional, doc=self._doc(values))

    def _doc(self, values: Sequence[str]) -> str:
        """The shapes that the model states, from which the author can write the patterns."""
        types = filter(None, map(self.types.get, values))
        shapes = dict.fromkeys(
            str(onnx_files.shape_of(type)).replace("None", "?") for type in types
        )
        listed = " or ".join([shape for shape in shapes if shape != "?"][:3])
        return listed and f"In the model it is {listed}."

    def ports(self, stem: str, side: str, taken: Sequence[str]) -> tuple[Port, ...]:
        rows = [list(getattr(node, side)) for node in self.nodes]
        count, ports = max(map(len, rows)), []
        for at in range(count):
            name = stem + str(at) * (count > 1)
            while name in taken:
                name += "_"
            values = [row[at] if at < len(row) else "" for row in rows]
            ports.append(self._port(name, values, side == "input"))
        return tuple(ports)


def _op_name(type: str) -> str:
    name = camel_case(type)
    return name if name[:1].isalpha() else f"Op{name}"


def read_custom_nodes(path: Path, found: Found) -> None:
    model, where = (
        onnx_files.with_functions_inlined(onnx_files.read_model(path)),
        Location(str(path)),
    )
    types, by_type = onnx_files.tensor_types(model), dict[tuple[str, str], list[Any]]()
    for node in onnx_files.nodes_in(model):
        if not is_standard(node) and not onnx.defs.has(node.op_type, node.domain):
            by_type.setdefault((domain_of(node), node.op_type), []).append(node)
    if not by_type:
        raise problem(where, "every node is a standard op of ONNX, so there is none to declare")
    names = [_op_name(type) for _, type in by_type]
    for name, ((domain, type), nodes) in zip(names, by_type.items(), strict=True):
        name = _op_name(f"{domain} {type}") if names.count(name) > 1 else name
        with found.reading(name):
            uses = _Uses(nodes, types, where)
            attrs = uses.attrs()
            taken = [attr.name for attr in attrs]
            inputs, outputs = uses.ports("x", "input", taken), uses.ports("y", "output", taken)
            variables = tuple(
                TypeVariable(variable, tuple(dict.fromkeys(filter(None, dtypes))))
                for dtypes, variable in uses.variables.items()
            )
            op = Op(
                name,
                snake_case(name),
                kernel=False,
                onnx_name=f"{domain}::{type}",
                types=variables,
                inputs=inputs,
                attrs=attrs,
                outputs=outputs,
            )
            found.definitions.append(Definition(op, where))
            for remark in uses.remarks:
                found.repair(name, where, remark)
