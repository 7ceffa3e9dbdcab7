"""Which files a registry produces, and from which templates."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath

import jinja2

from . import names
from .loader import load_registry, registry_file
from .model import Op, Registry
from .targets import cpp, ge, kernel, markdown, op_info, python, shape
from .writer import MARKER, Changes, sync, write_atomically

OP_INFO = "op_proto/cust_aicpu_kernel.json"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(
        cpp=cpp, ge=ge, kernel=kernel, markdown=markdown, python=python, shape=shape, names=names
    )
    environment.filters["enumerator"] = cpp.enumerator
    return environment


def render(template: str, source: str, **values: object) -> str:
    shown = "".join(c if c.isalnum() or c in "/._ " else "_" for c in source.replace("-", "_"))
    notice = f"{MARKER} from {shown}. Edits will be lost."
    return _environment().get_template(f"{template}.j2").render(notice=notice, **values)


def device_files(
    registry: Registry, ge_types: Mapping[str, str], skipped: list[str]
) -> dict[str, str]:
    """The C++ and the op info. `ge_types` gives the ops that go by another name in GE."""
    files: dict[str, str] = {}
    mapped: list[tuple[Op, str]] = []
    for op in registry.ops:
        if obstacle := ge.obstacle(op):
            skipped.append(f"{op.name}: no GE prototype, because {obstacle}")
            continue
        ge_type, name = ge_types.get(op.name, op.name), op.snake_name
        templates = {f"op_proto/{name}.h": "prototype.h"}
        if op.has_shape_rule:
            templates[f"op_proto/{name}.cc"] = "infer_shape.cc"
            templates[f"aicpu_kernels/generated/shapes/{name}.h"] = "shape.h"
        if op.kernel:
            templates[f"aicpu_kernels/generated/{name}.h"] = "kernel.h"
            templates[f"aicpu_kernels/generated/adapters/{name}.cc"] = "adapter.cc"
            mapped.append((op, ge_type))
        for path, template in templates.items():
            files[path] = render(template, op.source, op=op, ge_type=ge_type)
    files["op_proto/tensorflow/mapping.cc"] = render("mapping.cc", registry.files[0], ops=mapped)
    files[OP_INFO] = op_info.to_json(mapped)
    return files


def python_files(registry: Registry) -> dict[str, str]:
    return {
        f"python/{registry.name}/{module}": render(module, registry.files[0], ops=registry.ops)
        for module in ("_registry.py", "ops.py", "raw_ops.py")
    }


def generate(project: Path, check: bool = False, registry: Registry | None = None) -> Changes:
    """Updates a project's generated files, or with `check` reports which are out of date."""
    registry = registry or load_registry(project)
    skipped: list[str] = []
    files = device_files(registry, {}, skipped) | python_files(registry)
    files["docs/ops.md"] = render("reference.md", registry.files[0], ops=registry.ops)
    changes = sync(registry_file(project).parent, files, check)
    changes.skipped = skipped
    return changes


def scaffold_kernels(root: Path, registry: Registry) -> list[Path]:
    """Creates the hand-written files that ops still lack, wherever the others were moved to."""
    kernels = root / "aicpu_kernels"
    present = {
        path.name
        for path in kernels.rglob("*.cc")
        if path.relative_to(kernels).parts[0] not in ("generated", "opwright")
    }
    created = []
    for op in registry.ops:
        family = PurePosixPath(op.source).stem if op.source != registry.files[0] else ""
        is_usable = names.IDENTIFIER.fullmatch(family) and family not in ("generated", "opwright")
        folder = kernels / family if is_usable else kernels
        wanted = {f"{op.snake_name}.cc": "new_kernel.cc"} if op.kernel else {}
        if op.shape_function:
            wanted[f"{op.snake_name}.shape.cc"] = "new_shape_function.cc"
        for name, template in wanted.items():
            if name not in present:
                write_atomically(folder / name, render(template, op.source, op=op).encode())
                created.append(folder / name)
    return created
