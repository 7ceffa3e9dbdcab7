"""The Graph that users build."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

from ..errors import InvalidArgumentError
from ..runtime import arrays
from ..runtime.binding import Binding, OwningBinding
from ..runtime.dtypes import GE_NUMBERS, Array, name_of, parse_dtype
from ..runtime.inputs import Groups, Operand
from ..runtime.tensor_spec import GraphValue, TensorSpec
from .compiled import CompiledGraph, compile_graph
from .nodes import Node, Source, Subgraph, prune

# What TensorFlow allows, so that every graph can be exported.
_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*")


class Graph:
    """Pass its values to any op's wrapper to add a node. Shapes are checked at that line."""

    def __init__(self) -> None:
        self._sources: list[Source] = []
        self._nodes: list[Node] = []
        self._constants: dict[GraphValue, Array] = {}
        self._names: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._value_count = 0

    def _choose_name(self, name: str | None, default: str) -> str:
        if name is None:
            name = default
            while name in self._names:
                self._uses[default] += 1
                name = f"{default}_{self._uses[default]}"
        elif name in self._names:
            raise InvalidArgumentError(f"the graph already has a node named '{name}'")
        return check_name(name)

    def _new_value(self, name: str, spec: TensorSpec) -> GraphValue:
        self._value_count += 1
        return GraphValue(self, self._value_count - 1, name, spec)

    def _add_source(self, name: str, spec: TensorSpec, constant: Array | None) -> GraphValue:
        value = self._new_value(name, spec)
        self._names.add(name)
        self._sources.append(Source(value, constant))
        if constant is not None:
            self._constants[value] = constant
        return value

    def input(
        self,
        name: str,
        dtype: object,
        shape: Iterable[SupportsIndex | None] | None = None,
        max_shape: Iterable[SupportsIndex | None] | None = None,
    ) -> GraphValue:
        """A value that each run feeds. The arguments are those of TensorSpec."""
        if dtype is None:
            raise InvalidArgumentError(f"graph input '{name}' needs a dtype")
        return self._add_source(
            self._choose_name(name, "input"), TensorSpec(dtype, shape, max_shape), None
        )

    def constant(self, value: Any, dtype: object = None, name: str | None = None) -> GraphValue:
        """A copy of `value`. An op needs this only if none of its inputs is a graph value."""
        try:
            given = arrays.read(value)
            if dtype is None:
                dtype = (
                    given.array.dtype
                    if given.typed
                    else arrays.choose_dtype([given], list(GE_NUMBERS), None)
                )
            array = arrays.convert(given, parse_dtype(dtype)).copy()
        except ValueError as error:
            raise InvalidArgumentError(f"a graph constant {error}") from None
        return self._add_source(
            self._choose_name(name, "Const"), TensorSpec(name_of(array.dtype), array.shape), array
        )

    def _own(self, value: Any, role: str) -> GraphValue:
        if not isinstance(value, GraphValue) or value.graph is not self:
            raise InvalidArgumentError(f"{role} is {value!r}, which is not a value of this graph")
        return value

    def add_node(self, binding: Binding, inputs: Groups, name: str | None) -> Any:
        """What a wrapper does with graph values. An op object's node gets a copy of its state."""
        op = binding.op

        def known(operand: Operand) -> Operand:
            if isinstance(operand, TensorSpec):
                return self._constants.get(self._own(operand, f"{op.name}: an input"), operand)
            return operand

        groups = [list(map(known, group)) for group in inputs]
        name = self._choose_name(name, op.name.lstrip("_"))
        binding.require(op.has_kernel, groups, "kernel")
        specs = binding.infer(groups)
        owner = OwningBinding(op, binding.attrs, binding.save()) if op.stateful else binding
        state = owner.state_for(groups)

        # Nothing below can fail, so a refused call leaves the graph as it was.
        self._names.add(name)
        values = [
            [x if isinstance(x, GraphValue) else self.constant(x) for x in group]
            for group in inputs
        ]
        dtypes = {
            p.variable: str(group[0].dtype)
            for p, group in zip(op.inputs, values, strict=True)
            if p.variable and group
        }
        outputs = [self._new_value(f"{name}:{index}", spec) for index, spec in enumerate(specs)]
        flat = [value for group in values for value in group]
        attrs = dtypes | binding.all_attrs(groups)
        self._nodes.append(
            Node(name, binding, attrs, binding.plan(groups, state), state, flat, outputs)
        )
        return binding.pack(outputs, groups)

    def _prune(self, outputs: Iterable[Any]) -> Subgraph:
        return prune(
            self._sources, self._nodes, [self._own(value, "an output") for value in outputs]
        )

    def compile(self, outputs: Iterable[Any]) -> CompiledGraph:
        """A function from feeds, by name, to a list of the outputs. It runs only what they need."""
        wanted = [outputs] if isinstance(outputs, GraphValue) else list(outputs)
        inputs = [source.value.name for source in self._sources if source.constant is None]
        return compile_graph(self._prune(wanted), wanted, inputs, self._value_count)

    def export_graphdef(
        self,
        path: str | os.PathLike[str],
        outputs: Mapping[str, Any],
        package: str | os.PathLike[str] | None = None,
    ) -> None:
        """Writes a frozen TensorFlow GraphDef, which Huawei's `atc` takes.

        Args:
            path: The file to write.
            outputs: The graph's results, each under the name that its node will have.
            package: What `opwright package` wrote. Ops then have that package's names, so that
                `atc` picks its kernels and not the vendor's.
        """
        from .export import export_graphdef

        if not isinstance(outputs, Mapping):
            raise InvalidArgumentError("outputs must be a mapping from names to graph values")
        export_graphdef(
            path,
            self._prune(outputs.values()),
            {check_name(name): v for name, v in outputs.items()},
            package,
        )


def check_name(name: str) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidArgumentError(
            f"{name!r} cannot name a node: start with a letter or a digit, and use only those and "
            "_ . / -"
        )
    return name
