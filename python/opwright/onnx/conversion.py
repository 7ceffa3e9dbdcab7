"""`opwright onnx`: the file that `atc` takes. It has one domain, so it is no longer valid ONNX."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..codegen import onnx_files, vendor
from ..codegen.device_tree import OPS_FILE, names_in_package, package_folder
from ..codegen.loader import load_registry
from ..codegen.names import absent_mark
from ..codegen.onnx_files import domain_of, is_standard, label_of, onnx
from ..codegen.writer import refuse_other_kind, write_atomically
from ..errors import InvalidArgumentError, NotFoundError, OpError
from ..model import Op
from ..model.dtypes import ONNX_NAMES
from ..model.expressions import Star
from ..runtime import device_nodes
from . import weights
from .models import Names, own_copy, refuse
from .nodes import Call, Catalogue, make_node, mark, read_call
from .opsets import ASIDE, in_one_opset
from .parser import fed_inputs, suit_the_parser


def _read_packages(packages: Sequence[Path]) -> Iterator[tuple[str, Op, str]]:
    """Each op's project, its declaration, and its type in the file."""
    for folder in map(package_folder, packages):
        if not (folder / OPS_FILE).exists():
            raise NotFoundError(f"'{folder}' has no ONNX plug-in; run `opwright package` again")
        registry, names = load_registry(folder / OPS_FILE), names_in_package(folder)
        for op in registry.ops:
            yield registry.name, op, vendor.onnx_type(names[op.name], registry.name)


def _settle_dtypes(call: Call, dtypes: dict[str, str]) -> dict[str, str]:
    """Checks the inputs' dtypes, notes the outputs', and returns the variables'."""
    op = call.op
    variables = {name: str(call.attrs[name]) for name in op.variables if name in call.attrs}
    for port, group in zip(op.inputs, call.inputs, strict=True):
        for dtype in filter(None, map(dtypes.get, group)):
            allowed = op.dtypes_of(port)
            if port.variable and (dtype in allowed or not allowed):
                allowed = (variables.setdefault(port.variable, dtype),)
            if allowed and dtype not in allowed:
                cause = f"input '{port.name}' is {dtype}, but must be {' or '.join(allowed)}"
                raise InvalidArgumentError(f"{op.name}: {cause}")
    for port, group in zip(op.outputs, call.outputs, strict=True):
        only = port.choices[0] if len(port.choices) == 1 else None
        if dtype_of_port := variables.get(port.variable or "", only):
            dtypes |= dict.fromkeys(filter(None, group), dtype_of_port)
    return variables


def _check_ranks(call: Call, shapes: Mapping[str, Any]) -> None:
    """Sizes and requirements are left to InferShape."""
    for port, group in zip(call.op.inputs, call.inputs, strict=True):
        if port.dims is None:
            continue
        fixed = 1 if port.holds_shape else sum(not isinstance(dim, Star) for dim in port.dims)
        is_exact = port.holds_shape or fixed == len(port.dims)
        for rank in (len(shapes[name]) for name in group if shapes.get(name) is not None):
            if rank < fixed or (is_exact and rank > fixed):
                cause = f"input '{port.name}' has rank {rank}, but must be {port.declaration}"
                raise InvalidArgumentError(f"{call.op.name}: {cause}")


class _Rewriter:
    def __init__(self, model: Any, catalogue: Catalogue, types: Mapping[int, str]) -> None:
        self.model, self.catalogue, self.types = model, catalogue, types
        self.names, self.opset = Names(model), onnx_files.opset_of(model)
        self.tensor_types = onnx_files.tensor_types(model)
        self.dtypes = {
            name: ONNX_NAMES.get(type.elem_type, f"ONNX's dtype {type.elem_type}")
            for name, type in self.tensor_types.items()
        }

    def _ours(self, graph: Any, node: Any, op: Op) -> None:
        call, name = read_call(node, op, self.opset), node.name or op.name
        variables = _settle_dtypes(call, self.dtypes)
        for variable in op.attrs_by_name.keys() - call.attrs.keys() - variables.keys():
            cause = f"the model does not say which dtype {variable} is; state its inputs' types"
            raise InvalidArgumentError(f"{op.name}: {cause}")
        outputs = [[x or self.names.fresh(f"{name}_unused") for x in g] for g in call.outputs]
        device_nodes.refuse_strings(name, (self.dtypes.get(x) for g in outputs for x in g))
        stated = (x for x in (*node.input, *node.output) if x in self.tensor_types)
        shapes = {x: onnx_files.shape_of(self.tensor_types[x]) for x in stated}
        _check_ranks(call, shapes)
        device_nodes.check_ranks(name, shapes)
        filled = device_nodes.inputs_to_fill(op, name, list(map(len, call.inputs)))
        for port in filled:
            filler = device_nodes.filler(op, port, variables.get(port.variable or ""))
            constant = onnx.numpy_helper.from_array(filler, self.names.fresh(f"no_{port.name}"))
            call.inputs[op.inputs.index(port)].append(constant.name)
            graph.initializer.append(constant)
        call = call._replace(attrs=variables | call.attrs, outputs=outputs)
        node.CopyFrom(make_node(call, node.name, ASIDE, self.types[id(op)]))
        node.attribute.extend(mark(absent_mark(port.ge_name)) for port in filled)

    def rewrite(self, vendor_ops: Collection[str]) -> Iterator[str]:
        """Yields why each node that is left over could not be converted."""
        for graph in list(onnx_files.graphs_in(self.model.graph)):
            for node in graph.node:
                found = self.catalogue.find(domain_of(node), node.op_type)
                if node.op_type in vendor_ops or (not found and is_standard(node)):
                    node.domain = "" if is_standard(node) else ASIDE
                elif not found:
                    hint = self.catalogue.hint(node)
                    yield f"{label_of(node)}: it is no standard op, and in no package{hint}"
                else:
                    try:
                        self._ours(graph, node, found[1])
                    except OpError as error:
                        yield f"{label_of(node)}: {error}"


def _atc_command(model: Any, target: Path) -> str:
    shapes = {
        x.name: [
            d.dim_value if d.HasField("dim_value") else -1 for d in x.type.tensor_type.shape.dim
        ]
        for x in fed_inputs(model.graph)
    }
    words = ["atc", "--framework=5", f"--model={target}", f"--output={target.with_suffix('')}"]
    if any(size < 0 for dims in shapes.values() for size in dims):
        listed = (f"{name}:{','.join(map(str, dims))}" for name, dims in shapes.items())
        words.append(f"--input_shape={';'.join(listed)}")
    return shlex.join([*words, "--soc_version=Ascend310P3"])


def convert(
    source: Path,
    packages: Sequence[Path],
    target: Path,
    take: Collection[str] = (),
    vendor_ops: Collection[str] = (),
) -> str:
    """Writes nothing unless every node converts. Returns the command that compiles the file."""
    held = list(_read_packages(packages))
    catalogue = Catalogue(((project, op) for project, op, _ in held), take)
    model = own_copy(source, catalogue)
    if target.exists() and target.samefile(source):
        raise InvalidArgumentError(f"'{target}' is the model itself; choose another file")
    refuse_other_kind(target, onnx_files.KIND, onnx_files.is_model)
    rewriter = _Rewriter(model, catalogue, {id(op): type for _, op, type in held})
    faults = list(rewriter.rewrite(vendor_ops))
    remedy = (
        "`opwright import` declares a model's custom nodes. Repeat --package for other projects, "
        "and name in --vendor-ops the nodes that the vendor has a parser for."
    )
    refuse(faults, remedy * any("in no package" in fault for fault in faults))
    model = in_one_opset(model)
    suit_the_parser(model)
    weights.take_along(model, source, target)
    write_atomically(target, model.SerializeToString())
    return _atc_command(model, target)
