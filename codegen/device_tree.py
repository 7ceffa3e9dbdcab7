"""The self-contained source tree that builds a CANN vendor package."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from . import classic
from .diagnostics import Location, Problems, problem, suggest
from .generate import OP_INFO, device_files, render
from .loader import load_registry
from .model import Op, Registry
from .names import IDENTIFIER, camel_case
from .targets.op_info import KERNEL_LIBRARY, OpInfo, runs_on_device

# Maps each op's own name to its name in GE.
NAMES_FILE = "opwright_names.json"

Tree = dict[str, bytes]

# GE leaves the first out of a kernel's context, and turns the second into a list of shapes.
_UNDELIVERED_ATTRS = ("list[bool]", "list[list[int]]")


@dataclass
class PackageOptions:
    vendor: str | None = None
    prefix: str | None = None
    replace_builtin: Collection[str] = ()
    only: Collection[str] = ()


def _files(folder: Path, into: str, skip: Collection[str] = ()) -> Tree:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        f"{into}/{path.as_posix()}": (folder / path).read_bytes()
        for path in paths
        if path.parts[0] not in skip and not any(part.startswith(".") for part in path.parts)
    }


def _unbounded(op: Op) -> Iterator[str]:
    """GE sizes a bounded output from the shapes of the inputs, before it has their values."""
    from_shapes = replace(op, inputs=tuple(port for port in op.inputs if not port.holds_shape))
    from_values = op.symbols().keys() - from_shapes.symbols().keys()
    bounds = dict(op.bounded)
    for port in op.outputs if op.bounded else ():
        for dim in port.dims or ():
            expr = bounds[str(dim.value)] if dim.op == "bounded" else dim
            counted = [arg for part in expr.walk() if part.op == "len" for arg in part.args]
            needed = (part for part in expr.walk() if not any(part is group for group in counted))
            if names := from_values & {
                part.value for part in needed if part.op in ("size", "group")
            }:
                yield (
                    f"output '{port.name}' has no finite bound on a device, because '{min(names)}' "
                    "comes from an input's values; bound it by the inputs' shapes"
                )


def _info_faults(info: OpInfo, prototypes: Mapping[str, Op]) -> Iterator[str]:
    for name, entry in info.items():
        if name not in prototypes:
            yield f"{name}: the op info has it, but no prototype does{suggest(name, prototypes)}"
            continue
        if entry["opInfo"].get("subTypeOfInferShape") == "4":
            yield (
                f"{name}: its outputs have no finite bound (subTypeOfInferShape is 4); give them a "
                "shape range and use 3"
            )
        if entry["opInfo"].get("kernelSo") != KERNEL_LIBRARY:
            yield (
                f"{name}: opInfo.kernelSo must be {KERNEL_LIBRARY}, which is what the package holds"
            )
        for key, port in entry.items():
            if not (match := re.fullmatch(r"(?:dynamic_)?(in|out)put\d+", key)):
                continue
            ports = prototypes[name].inputs if match[1] == "in" else prototypes[name].outputs
            names = [declared.ge_name for declared in ports]
            if port.get("name") not in names:
                given = port.get("name", "")
                yield (
                    f"{name}: {key}.name is '{given}', which is not in the prototype, so GE would "
                    f"skip its dtype check{suggest(given, names)}"
                )
            if match[1] == "out" and "DT_STRING" in port.get("type", ""):
                yield f"{name}: {key} is a string output, for which a device reserves no room"


def _ge_types(
    registry: Registry, options: PackageOptions, vendor: str
) -> Iterator[tuple[str, str]]:
    prefix = options.prefix or camel_case(vendor)
    for op in registry.ops:
        keeps_name = op.builtin is None or op.name in options.replace_builtin
        yield op.name, op.name if keeps_name else prefix + op.name


def _registry_faults(
    registry: Registry, options: PackageOptions, names: Mapping[str, str]
) -> Iterator[str]:
    ops = {op.name: op for op in registry.ops}
    for name in sorted({*options.only, *options.replace_builtin} - ops.keys()):
        yield f"there is no op with a kernel named '{name}' to package{suggest(name, ops)}"
    if len(set(names.values())) < len(names) or not all(map(IDENTIFIER.fullmatch, names.values())):
        yield "the prefix must be ASCII letters and digits, and give no op the name of another"
    for op in registry.ops:
        if op.name in options.replace_builtin and op.builtin != "same_prototype":
            yield (
                f"{op.name}: --replace-builtin is refused, because the registry does not mark it "
                "`builtin: same_prototype`"
            )
        if not runs_on_device(op):
            yield (
                f"{op.name}: it has a string output, for which a device reserves no room; choose "
                "the others with --ops"
            )
        for attr in op.attrs:
            if attr.type in _UNDELIVERED_ATTRS:
                yield (
                    f"{op.name}: attribute '{attr.name}' is a {attr.type}, which does not reach a "
                    "kernel on a device; use list[int]"
                )
        yield from (f"{op.name}: {fault}" for fault in _unbounded(op))


def _registry_tree(
    file: Path, sdk: Path, options: PackageOptions, faults: list[str]
) -> tuple[str, Tree, dict[str, Op]]:
    whole = load_registry(file)
    # A prototype with no kernel could only hide a built-in op.
    chosen = tuple(
        op for op in whole.ops if op.kernel and (not options.only or op.name in options.only)
    )
    registry, vendor = replace(whole, ops=chosen), options.vendor or whole.name
    names = dict(_ge_types(registry, options, vendor))
    faults += _registry_faults(registry, options, names)

    tree = _files(sdk / "aicpu_kernels/opwright", "aicpu_kernels/opwright")
    tree |= _files(sdk / "op_proto/opwright", "op_proto/opwright")
    left_out = {
        f"{op.snake_name}{end}"
        for op in whole.ops
        if op.name not in names
        for end in (".cc", ".shape.cc")
    }
    own = _files(file.parent / "aicpu_kernels", "aicpu_kernels", skip=("generated",))
    tree |= {path: content for path, content in own.items() if Path(path).name not in left_out}
    present = {Path(path).name for path in own}
    faults += (
        f"{op.name}: it has no kernel file yet; run `opwright build`"
        for op in chosen
        if f"{op.snake_name}.cc" not in present
    )
    tree |= {path: text.encode() for path, text in device_files(registry, names, []).items()}
    tree[NAMES_FILE] = json.dumps(names, indent=2).encode()
    return vendor, tree, {names[op.name]: op for op in chosen}


def _classic_tree(root: Path, options: PackageOptions) -> tuple[str, Tree, dict[str, Op]]:
    if options.prefix or options.replace_builtin or options.only:
        raise problem(
            Location(str(root)), "a classic project is packaged whole, under its own names"
        )
    info = classic.read_op_info(root)
    tree = _files(root / "op_proto", "op_proto", skip=("CMakeLists.txt",))
    tree |= _files(root / "framework/tf_plugin", "op_proto/tensorflow", skip=("CMakeLists.txt",))
    tree |= _files(root / "cpukernel/impl", "aicpu_kernels", skip=("third_party",))
    # The build compiles only .cc files, and the link would not miss a kernel that it left out.
    tree = {re.sub(r"\.(cpp|cxx)$", r".\1.cc", path): content for path, content in tree.items()}
    tree |= _files(root / "cpukernel/impl/third_party", "third_party")
    tree[OP_INFO] = json.dumps(info, indent=2).encode()
    tree[NAMES_FILE] = json.dumps({name: name for name in info}, indent=2).encode()
    return (
        options.vendor or "customize",
        tree,
        {op.name: op for op in classic.read_prototypes(root).ops},
    )


def _lacks_eigen(tree: Tree) -> bool:
    if any(path.endswith("/Eigen/Core") for path in tree):
        return False
    own = (content for path, content in tree.items() if not path.endswith("kernel/float16.h"))
    return any(re.search(rb'#include *[<"](.*Eigen/|opwright/kernel/float16)', x) for x in own)


def device_tree(project: Path, sdk: Path, eigen: Path, options: PackageOptions) -> tuple[str, Tree]:
    """The vendor's name and the files. `project` is a registry file or a classic project's folder.

    Raises SourceError for whatever a device would silently get wrong.
    """
    faults: list[str] = []
    if project.is_dir():
        vendor, tree, prototypes = _classic_tree(project, options)
    else:
        vendor, tree, prototypes = _registry_tree(project, sdk, options, faults)
    info = json.loads(tree[OP_INFO])
    faults += _info_faults(info, prototypes)
    if not IDENTIFIER.fullmatch(vendor):
        faults.append(f"the vendor name '{vendor}' must be ASCII letters, digits and underscores")
    if not info and not faults:
        faults.append("no op has a kernel, so there is nothing to package")
    problems = Problems()
    for fault in faults:
        problems.add(Location(str(project)), fault)
    problems.raise_if_any()

    if _lacks_eigen(tree):
        tree |= _files(eigen, "third_party/eigen")
    tree |= _files(sdk / "cmake/device", "cmake/device")
    tree["cmake/sources.cmake"] = (sdk / "cmake/sources.cmake").read_bytes()
    tree["CMakeLists.txt"] = render("device_tree.cmake", project.name, vendor=vendor).encode()
    return vendor, tree


def write_tree(tree: Tree, folder: Path) -> None:
    """Leaves equal files alone, so that a build of an earlier tree stays warm."""
    if (folder / NAMES_FILE).exists():
        # The build compiles whatever it finds, and so would keep an op that has been removed.
        for path in (*folder.glob("aicpu_kernels/**/*.cc"), *folder.glob("op_proto/**/*.cc")):
            if path.relative_to(folder).as_posix() not in tree:
                path.unlink()
    for name, content in tree.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
