"""Runs the targets for a project, and starts the files that its author must write."""

from pathlib import Path, PurePosixPath

from ..folders import sources_under
from ..model import Registry
from . import names, targets
from .loader import load_registry, registry_file
from .targets import kernel
from .writer import Changes, sync, write_atomically


def generate(project: Path, check: bool = False, registry: Registry | None = None) -> Changes:
    """Updates a project's generated files, or with `check` reports which are out of date."""
    registry = registry or load_registry(project)
    files, omissions = targets.run_targets(targets.PROJECT, targets.Job(registry, registry.ops))
    changes = sync(registry_file(project).parent, files, check)
    changes.skipped = list(map(str, omissions))
    return changes


def scaffold_kernels(root: Path, registry: Registry) -> list[Path]:
    """Creates the hand-written files that ops still lack, wherever the others were moved to."""
    kernels = root / "aicpu_kernels"
    present = {
        path.name
        for path in sources_under(kernels)
        if path.relative_to(kernels).parts[0] not in ("generated", "opwright")
    }
    created = []
    for op in registry.ops:
        family = PurePosixPath(op.source).stem if op.source != registry.top_file else ""
        is_usable = names.IDENTIFIER.fullmatch(family) and family not in ("generated", "opwright")
        folder = kernels / family if is_usable else kernels
        for name in sorted(kernel.hand_written(op).keys() - present):
            write_atomically(folder / name, kernel.scaffold(op, name).encode())
            created.append(folder / name)
    return created
