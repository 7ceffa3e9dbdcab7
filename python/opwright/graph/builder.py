"""The Graph that users build."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, SupportsIndex

from ..errors import InvalidArgumentError
from ..model.dtypes import GE_NUMBERS
from ..runtime import arrays, plans
from ..runtime.dtypes import Array, name_of, parse_dtype
from ..runtime.inputs import Groups, Operand
from ..runtime.state import OwnState, SharedState
from ..runtime.tensor_spec import GraphValue, TensorSpec
from .compiled import CompiledGraph, compile_graph
from .nodes import Node, Slot, Source, Subgraph, prune

# What TensorFlow allows, so that every graph can be exported.
_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*")


class Graph:
    """Pass its values to any op's wrapper to add a node. Shapes are checked at that line."""

    def __init__(self) -> None:
        self._sources: list[Source] = []
        self._nodes: list[Node] = []
        self._constants: dict[int, Array] = {}
        self._names: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._slots: list[Slot] = []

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
        self._slots.append(Slot(len(self._slots), name, spec))
        return GraphValue(self, *self._slots[-1])

    def _add_source(self, name: str, spec: TensorSpec, constant: Array | None) -> GraphValue:
        value = self._new_value(name, spec)
        self._names.add(name)
        self._sources.append(Source(self._slots[value.id], constant))
        if constant is not None:
            self._constants[value.id] = constant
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

    def _own(self, value: Any, role: str) -> Slot:
        if not isinstance(value, GraphValue) or value.graph is not self:
            raise InvalidArgumentError(f"{role} is {value!r}, which is not a value of this graph")
        return self._slots[value.id]

    def add_node(
        self, state: SharedState, inputs: Groups, name: str | None
    ) -> tuple[list[GraphValue], list[int]]:
        """What a wrapper does with graph values. An op object's node gets a copy of its state."""
        binding = state.binding
        op = binding.op.declaration

        def known(operand: Operand) -> Operand:
            if isinstance(operand, TensorSpec):
                slot = self._own(operand, f"{op.name}: an input")
                return self._constants.get(slot.id, slot.spec)
            return operand

        groups = [list(map(known, group)) for group in inputs]
        name = self._choose_name(name, op.name.lstrip("_"))
        plans.require(binding, groups, binding.op.has_kernel, "kernel")
        specs, counts = plans.infer(binding, groups)
        saved = state.save()
        own = OwnState(binding, saved)
        plan, resumes = own.plan(groups), saved is not None and not own.is_fresh(groups)

        # Nothing below can fail, so a refused call leaves the graph as it was.
        self._names.add(name)
        slots = [
            [self._slots[(x if isinstance(x, GraphValue) else self.constant(x)).id] for x in group]
            for group in inputs
        ]
        dtypes = {
            port.variable: str(group[0].spec.dtype)
            for port, group in zip(op.inputs, slots, strict=True)
            if port.variable and group
        }
        outputs = [self._new_value(f"{name}:{index}", spec) for index, spec in enumerate(specs)]
        read = [slot for group in slots for slot in group]
        written = [self._slots[value.id] for value in outputs]
        attrs = dtypes | binding.all_attrs(groups)
        given, is_builtin = list(map(len, slots)), binding.op.origin is None
        ports, project = (read, written, given, counts), binding.op.project
        self._nodes.append(Node(name, op, attrs, plan, *ports, project, is_builtin, resumes))
        return outputs, counts

    def compile(self, outputs: Iterable[Any]) -> CompiledGraph:
        """A function from feeds, by name, to a list of the outputs. It runs only what they need."""
        listed = [outputs] if isinstance(outputs, GraphValue) else outputs
        wanted = [self._own(value, "an output") for value in listed]
        inputs = [source.value.name for source in self._sources if source.constant is None]
        return compile_graph(
            prune(self._sources, self._nodes, wanted), wanted, inputs, len(self._slots)
        )

    def export_graphdef(
        self,
        path: str | os.PathLike[str],
        outputs: Mapping[str, Any],
        package: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        vendor_ops: Collection[str] = (),
    ) -> None:
        """Writes a frozen TensorFlow GraphDef, which Huawei's `atc` takes.

        Args:
            path: The file to write.
            outputs: The graph's results, each under the name that its node will have.
            package: What `opwright package` wrote, or a list of such. Ops then have the names that
                they have there, so that `atc` picks those kernels and not the vendor's.
            vendor_ops: With a package, the ops that are left to the vendor's own kernels.
        """
        from .export import export_graphdef
        from .packages import packaged_names

        graph, wanted = self._part_for(outputs)
        export_graphdef(path, graph, wanted, packaged_names(graph, package, vendor_ops))

    def export_onnx(self, path: str | os.PathLike[str], outputs: Mapping[str, Any]) -> None:
        """Writes an ONNX model, from which `opwright onnx` makes the file for `atc`.

        Args:
            path: The file to write.
            outputs: The graph's results, each under the name that it will have.
        """
        from .onnx_export import export_onnx

        export_onnx(path, *self._part_for(outputs))

    def _part_for(self, outputs: Mapping[str, Any]) -> tuple[Subgraph, dict[str, Slot]]:
        if not isinstance(outputs, Mapping):
            raise InvalidArgumentError("outputs must be a mapping from names to graph values")
        wanted = {check_name(name): self._own(v, "an output") for name, v in outputs.items()}
        return prune(self._sources, self._nodes, wanted.values()), wanted


def check_name(name: str) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidArgumentError(
            f"{name!r} cannot name a node: start with a letter or a digit, and use only those and "
            "_ . / -"
        )
    return name
