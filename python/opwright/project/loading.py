"""opwright.load."""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType

from ..folders import sources_under
from ..model import CLASSIC_NAME, DEFAULT_NAME
from ..runtime.library import Library, loaded
from ..runtime.op import Origin
from .building import Built, building
from .contents import digest_of
from .layout import PathLike, Project, locate


def run_modules(package_name: str, sources: Mapping[str, str]) -> ModuleType:
    """A fresh package of wrappers. Python's import would reuse stale modules and bytecode."""
    package = sys.modules[package_name] = ModuleType(package_name)
    package.__path__ = []

    def run(name: str) -> ModuleType:
        if name not in sources:
            raise AttributeError(name)
        module = ModuleType(f"{package_name}.{name}")
        module.__package__, earlier = package_name, sys.modules[package_name]
        # A later load may have taken the name, and the module must import this one's registry.
        sys.modules.update({package_name: package, module.__name__: module})
        try:
            exec(compile(sources[name], f"<generated {name}.py>", "exec"), vars(module))
        finally:
            sys.modules[package_name] = earlier
        setattr(package, name, module)
        return module

    # This one needs PyTorch, and so waits for its first use.
    vars(package)["__getattr__"] = run
    for name in (name for name in sources if name != "torch"):
        run(name)
    return package


def snapshot(built: Built, origin: Origin) -> Path:
    """A copy of the library that is named by its contents and its options.

    The dynamic loader would answer a path that it has seen with the old code, and a later build
    must not rewrite a file that is mapped.
    """
    content = built.library.read_bytes()
    digest = hashlib.sha256(content + repr((built.modules, origin)).encode()).hexdigest()[:16]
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
        origin = _origin_of(located, built.name)
        path = str(snapshot(built, origin))
        for library in loaded:
            if library.path == path:
                library.publish()
                return library
        package = run_modules(f"opwright_project_{located.identity}", built.modules)
        return Library(path, origin, built.name or CLASSIC_NAME, package)


def _origin_of(project: Project, name: str) -> Origin:
    def portable(paths: Iterable[Path]) -> tuple[str, ...]:
        root = project.root
        return tuple(str(p.relative_to(root) if p.is_relative_to(root) else p) for p in paths)

    if project.kind != "bare" and name in (DEFAULT_NAME, ""):
        # Any number of projects lack a name, so such a one is known by its kernels.
        kernels = project.root / "aicpu_kernels"
        own = sorted(
            {*project.sources, *sources_under(kernels)} - {*sources_under(kernels / "generated")}
        )
        name = hashlib.sha256(repr(list(map(digest_of, own))).encode()).hexdigest()[:16]
    named = portable(project.named_sources), portable(project.named_include_dirs)
    return Origin(str(project.path), name, *named, project.defines)


def load_origin(origin: Origin) -> Library:
    path = Path(origin.path)
    root = path if path.is_dir() else path.parent
    return load(
        path,
        sources=[root / each for each in origin.sources],
        include_dirs=[root / each for each in origin.include_dirs],
        defines=origin.defines,
    )
