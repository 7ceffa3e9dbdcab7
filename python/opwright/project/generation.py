"""The generate step of a build, which is skipped while nothing that it depends on has changed."""

import hashlib
import json
import sys
from typing import Any

from .. import _native
from ..errors import BuildError
from .layout import Project

MODULES = ("_registry", "ops", "raw_ops")


def _state(project: Project, registry_files: list[str]) -> Any:
    """The registry's contents, and the times of the generator and of all that it wrote."""
    root = project.root
    try:
        digests = [
            hashlib.sha256((root / name).read_bytes()).hexdigest() for name in registry_files
        ]
        generated = (root / ".opwright-generated").read_text().splitlines()[1:]
        times = [(root / name).stat().st_mtime_ns for name in (_native.__file__, *generated)]
    except (OSError, UnicodeError):
        return None
    return [
        str(project.path),
        digests,
        times,
        sorted(map(str, (root / "aicpu_kernels").rglob("*.cc"))),
    ]


def _generate(project: Project, progress: bool) -> str:
    """Returns the name of the Python package."""
    stamp = project.build_dir / "generated.json"
    try:
        name, files, state = json.loads(stamp.read_text())
        if state is not None and state == _state(project, files):
            return str(name)
    except (OSError, ValueError):
        pass
    from ..codegen.generate import generate, scaffold_kernels
    from ..codegen.loader import load_registry

    registry = load_registry(project.path)
    changes = generate(project.path, registry=registry)
    notes = [
        f"created {path}" for path in scaffold_kernels(project.root, registry)
    ] + changes.skipped
    if changes.written or changes.removed:
        notes.append(changes.summary())
    for note in notes if progress else ():
        print(note, file=sys.stderr)
    stamp.write_text(
        json.dumps([registry.name, registry.files, _state(project, list(registry.files))])
    )
    return registry.name


def prepare(project: Project, progress: bool) -> dict[str, str]:
    """Brings generated files up to date, and returns the source of each wrapper module."""
    if project.kind == "bare":
        return dict.fromkeys(MODULES, "") | {"_registry": "all_ops = []"}
    from ..codegen.diagnostics import SourceError

    try:
        if project.kind == "registry":
            package = project.root / "python" / _generate(project, progress)
            return {module: (package / f"{module}.py").read_text("utf-8") for module in MODULES}
        from ..codegen import classic
        from ..codegen.generate import python_files

        sources = dict(
            zip(MODULES, python_files(classic.read_prototypes(project.root)).values(), strict=True)
        )
        info = classic.read_op_info(project.root)
    except SourceError as error:
        raise BuildError(str(error)) from None
    keeping = [
        op
        for op, entry in info.items()
        if entry["opInfo"].get("optionalInputPlaceholder", "").lower() == "true"
    ]
    sources["_registry"] += (
        f"\nfor op in all_ops:\n    op.keeps_placeholders = op.name in {keeping!r}\n"
    )
    return sources
