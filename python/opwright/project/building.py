"""Incremental builds of a project, safe against other builds of it and against being killed."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import BuildError
from ..folders import sources_under
from ..runtime.library import BUILTIN_PATH
from . import definitions, tools
from .contents import judged_by_content
from .generation import prepare
from .layout import SDK, Project, eigen_dir

CROSS_COMPILER = "aarch64-linux-gnu-g++"
EMULATOR = "qemu-aarch64"
# The exit status of a runner, as in simulator/runner/audit.h.
_REFUSED_TO_LOAD = 3


class Variant(NamedTuple):
    """Which build of a project: for the host or for aarch64, and with which sanitizers."""

    target: str | None = None
    sanitizers: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.target or "host", *self.sanitizers.split(","))))


HOST = Variant()


class Built(NamedTuple):
    library: Path
    # The registry's name, and the source of each wrapper module.
    name: str
    modules: dict[str, str]
    # Starts the program that launches the library's kernels, given the library's path.
    runner: list[str]


def _cross_options() -> list[str]:
    missing = [
        package
        for tool, package in ((CROSS_COMPILER, "g++-aarch64-linux-gnu"), (EMULATOR, "qemu-user"))
        if not shutil.which(tool)
    ]
    if missing:
        raise BuildError(
            f"the aarch64 target needs Debian's packages: apt-get install {' '.join(missing)}"
        )
    return [
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
        f"-DCMAKE_CXX_COMPILER={CROSS_COMPILER}",
    ]


def _cmake_set(name: str, values: Iterable[object]) -> str:
    texts = list(map(str, values))
    for text in texts:
        if ";" in text or "\n" in text or text.count("[") != text.count("]"):
            raise BuildError(
                f"CMake cannot take {text!r}: it has a semicolon, a line break or a lone bracket"
            )
    # Bracket arguments, which are never expanded, with a fence longer than any in the text.
    fence = "=" * (max((text.count("=") for text in texts), default=0) + 1)
    return f"set({name} {' '.join(f'[{fence}[{text}]{fence}]' for text in texts)})\n"


def _write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)


def _include_roots(project: Project) -> list[Path]:
    """The project's own folders in which the compiler looks for a header."""
    sources = [*project.sources, *sources_under(project.root / "aicpu_kernels")]
    own = [project.root / "aicpu_kernels", project.root / "op_proto"] * (project.kind == "registry")
    return [*project.include_dirs, *own, *(source.parent for source in sources)]


def _refuse_clashes(project: Project, library: Path, runner: list[str]) -> None:
    """Two kernels under one name may link."""
    clashes = definitions.repeated(library.parent) if project.kind == "registry" else []
    loading = subprocess.run(
        [*runner, library], input="", capture_output=True, text=True, errors="replace"
    )
    clashes += [loading.stderr.rstrip()] * (loading.returncode == _REFUSED_TO_LOAD)
    if clashes:
        library.unlink()
        raise BuildError("\n".join([f"cannot build {project.path}:", *clashes]))


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _compile(project: Project, variant: Variant, folder: Path, progress: bool, lock: int) -> None:
    options = _cross_options() if variant.target else []
    installed = os.stat(BUILTIN_PATH)
    compiler = os.environ.get("CXX")
    toolchain = repr(
        (folder, SDK, tools.ninja(), installed.st_mtime_ns, installed.st_ctime_ns, compiler)
    )
    # It is absent while a build runs. One that was killed may have left any file half-written.
    sound = folder / "sound"
    is_new = not sound.exists() or sound.read_text() != toolchain
    if is_new and folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(exist_ok=True)
    settings = {
        "REGISTRY_FOLDER": [project.root] * (project.kind == "registry"),
        "SOURCES": project.sources,
        "INCLUDE_DIRS": project.include_dirs,
        "DEFINES": project.defines,
        "OPWRIGHT_SANITIZE": [variant.sanitizers],
    }
    text = "".join(_cmake_set(name, values) for name, values in settings.items())
    sound.unlink(missing_ok=True)
    _write_if_changed(folder / "settings.cmake", os.fsencode(text))
    if is_new:
        options.append(f"-DOPWRIGHT_EIGEN_DIR={eigen_dir()}")
        tools.configure(
            SDK / "cmake" / "project", folder, options, f"cannot configure {project.path}", lock
        )
    try:
        with judged_by_content(folder, _include_roots(project)):
            failure = f"cannot compile {project.path}"
            tools.run([tools.ninja(), "-C", folder], failure, progress, lock)
    except (BuildError, KeyboardInterrupt) as stop:
        # Ninja cleans up after a compiler's error and after Ctrl-C, but not after a full disk.
        if "No space left" not in str(stop):
            sound.write_text(toolchain)
        if hints := definitions.missing(str(stop)) + definitions.repeated(folder):
            raise BuildError("\n".join([str(stop), *hints])) from None
        raise
    finally:
        if variant == HOST and project.build_dir.is_relative_to(project.root):
            _write_if_changed(
                project.root / "compile_commands.json",
                (folder / "compile_commands.json").read_bytes(),
            )
    sound.write_text(toolchain)


@contextmanager
def building(project: Project, variant: Variant = HOST, progress: bool = True) -> Iterator[Built]:
    """Builds what is stale. No other build of the project starts until the block ends."""
    folder = project.build_dir / variant.name
    library = folder / "libkernels.so"
    emulator = [EMULATOR, "-L", "/usr/aarch64-linux-gnu"] * bool(variant.target)
    program = (
        Path(BUILTIN_PATH).with_name("opwright_runner") if variant == HOST else folder / "runner"
    )
    runner = [*emulator, str(program)]
    try:
        project.build_dir.mkdir(parents=True, exist_ok=True)
        lock = (project.build_dir / "lock").open("a")
    except OSError as error:
        raise BuildError(f"cannot build {project.path}: {error}") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            wrappers, linked = prepare(project, progress), _modified(library)
            _compile(project, variant, folder, progress, lock.fileno())
            if _modified(library) != linked:
                _refuse_clashes(project, library, runner)
        except OSError as error:
            raise BuildError(f"cannot build {project.path}: {error}") from None
        yield Built(library, *wrappers, runner)
