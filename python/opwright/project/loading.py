"""opwright.load."""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType

from ..runtime.library import Library, loaded
from .building import Built, building
from .layout import PathLike, Project, locate


def run_modules(package_name: str, sources: Mapping[str, str]) -> ModuleType:
    """A fresh package of wrappers. Python's import would reuse stale modules and bytecode."""
    package = sys.modules[package_name] = ModuleType(package_name)
    package.__path__ = []
    for name, source in sources.items():
        module = sys.modules[f"{package_name}.{name}"] = ModuleType(f"{package_name}.{name}")
        module.__package__ = package_name
        exec(compile(source, f"<generated {name}.py>", "exec"), vars(module))
        setattr(package, name, module)
    return package


def snapshot(built: Built) -> Path:
    """A copy of the library that is named by its contents.

    The dynamic loader would answer a path that it has seen with the old code, and a later build
    must not rewrite a file that is mapped.
    """
    content = built.library.read_bytes()
    digest = hashlib.sha256(content + "".join(built.modules.values()).encode()).hexdigest()[:16]
    copy = built.library.with_name(f"loaded-{digest}.so")
    if not copy.exists():
        for old in copy.parent.glob("loaded-*"):
            old.unlink()
        partial = copy.with_suffix(".partial")
        partial.write_bytes(content)
        partial.replace(copy)
    return copy


def load(
    project: PathLike | Iterable[PathLike] | Project | None = None,
    *,
    sources: Iterable[PathLike] = (),
    include_dirs: Iterable[PathLike] = (),
    defines: Iterable[str] | Mapping[str, object] = (),
    progress: bool = True,
) -> Library:
    """Builds a project if it is stale, and loads it. After an edit, load it again.

    Args:
        project: A folder with an ops.yaml or a classic layout, a registry file, or C++ sources.
        sources: Further C++ files or folders. With no project they are bare kernels.
        include_dirs: Searched before the simulator's headers.
        defines: Macros, as "NAME" or "NAME=value".
        progress: Show the build's steps on standard error.
    """
    located = locate(project, sources, include_dirs, defines)
    with building(located, progress=progress) as built:
        path = str(snapshot(built))
        for library in loaded:
            if library.path == path:
                library.publish()
                return library
        package = run_modules(f"opwright_project_{located.identity}", built.modules)
        return Library(
            path, str(located.path), package._registry.all_ops, package.ops, package.raw_ops
        )
