"""Builds a project, and examines each of its ops."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from .. import model
from ..codegen import classic
from ..codegen.importers.values import GE_DTYPES
from ..codegen.loader import load_registry
from ..errors import InvalidArgumentError, NotFoundError, did_you_mean
from ..project.building import HOST, Variant, building
from ..project.layout import PathLike, Project, locate
from ..project.loading import load, run_modules
from ..runtime.bare_kernel import BareKernel
from ..runtime.entry import Entry
from ..runtime.op import Origin
from .examination import Examination
from .report import OpReport, Report
from .runner import Runner
from .specs import OpSpec, load_specs

DEFAULT_TIMEOUT = 10.0
# Sanitizers and emulation are about this many times slower.
SLOWDOWN = 6


def _classic_declarations(root: Path) -> Iterator[model.Op]:
    """The AI-CPU ops, with the dtypes that the op info claims where it names any."""
    info = classic.read_op_info(root)
    for op in classic.read_prototypes(root).ops:
        if info and op.name not in info:
            continue
        entries = info.get(op.name, {}).items()
        listed = {port.get("name"): port.get("type", "") for key, port in entries if "input" in key}
        inputs = []
        for port in op.inputs:
            dtypes = tuple(
                filter(
                    None,
                    (GE_DTYPES.get(d.strip()) for d in listed.get(port.ge_name, "").split(",")),
                )
            )
            inputs.append(replace(port, dtypes=dtypes, variable=None) if dtypes else port)
        yield replace(op, inputs=tuple(inputs))


def _declarations(project: Project) -> dict[str, model.Op | None]:
    if project.kind == "bare":
        return dict.fromkeys(load(project).by_name)
    if project.kind == "classic":
        return {op.name: op for op in _classic_declarations(project.root)}
    return {op.name: op for op in load_registry(project.path).ops if op.kernel}


def op_names(project: PathLike | Project) -> list[str]:
    """The ops that have kernels, for pytest.mark.parametrize."""
    return list(_declarations(locate(project)))


@contextmanager
def start_runner(
    project: Project, variant: Variant, timeout: float = DEFAULT_TIMEOUT
) -> Iterator[tuple[Runner, dict[str, Entry[Any]]]]:
    """A runner for one build of the project, and the signatures of its ops."""
    # A copy of its own, since the runner restarts after a crash and a build may come in between.
    with ExitStack() as stack:
        with building(project, variant) as built:
            copy = stack.enter_context(NamedTemporaryFile(suffix=".so", dir=project.build_dir))
            Path(copy.name).write_bytes(built.library.read_bytes())
        package = run_modules(
            "opwright_project_under_test", {"_registry": built.modules["_registry"]}
        )
        for op in package._registry.all_ops:
            op.origin = Origin(str(project.path))
        runner = Runner([*built.runner, copy.name], timeout * (1 if variant == HOST else SLOWDOWN))
        yield (
            stack.enter_context(closing(runner)),
            {op.name: op for op in package._registry.all_ops},
        )


def check(
    project: PathLike | Iterable[PathLike] | Project | None = None,
    ops: Collection[str] | str = (),
    *,
    sanitize: bool = False,
    target: str | None = None,
    specs: Mapping[str, OpSpec] | PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    on_op: Callable[[OpReport], object] | None = None,
    **sources: Any,
) -> Report:
    """Runs the conformance checks in a child process, with outputs allocated as on a device.

    Args:
        project: As for `opwright.load`, whose `sources`, `include_dirs` and `defines` also apply.
        ops: The ops to check. By default, all that have kernels.
        sanitize: Build with AddressSanitizer and UndefinedBehaviorSanitizer.
        target: "aarch64" runs under qemu-user, and compares with the host's results.
        specs: Samples and references by op, or their file. By default, tests/op_specs.py.
        timeout: Seconds after which a launch counts as a hang.
        on_op: Called with each op's report as soon as it is ready.
    """
    if target not in (None, "aarch64") or (target and sanitize):
        raise InvalidArgumentError(
            "the target must be 'aarch64' or None, and sanitizers run on the host only"
        )
    located = locate(project, **sources)
    report = Report()
    with ExitStack() as stack:
        variant = Variant(target, "address,undefined" if sanitize else "")
        runner, signatures = stack.enter_context(start_runner(located, variant, timeout))
        host = stack.enter_context(start_runner(located, HOST, timeout))[0] if target else None
        declarations = _declarations(located)
        by_op = (
            specs
            if isinstance(specs, Mapping)
            else load_specs(located.root, Path(specs) if specs else None)
        )
        for name, spec in by_op.items():
            if not isinstance(spec, OpSpec):
                raise InvalidArgumentError(
                    f"the spec of {name} must be an OpSpec, as in OpSpec(reference=f)"
                )
        chosen = [ops] if isinstance(ops, str) else list(ops or declarations)
        for name in {*chosen, *by_op} - declarations.keys():
            raise NotFoundError(
                "there is no op with a kernel named "
                f"'{name}'{did_you_mean(name, list(declarations))}"
            )
        for name in chosen:
            op = signatures.get(name) or BareKernel(name, None)
            examination = Examination(
                located, op, declarations[name], by_op.get(name, OpSpec()), runner, host
            )
            report.ops.append(examination.run())
            if on_op:
                on_op(report.ops[-1])
    return report


def assert_conforms(
    project: PathLike | Iterable[PathLike] | None = None,
    ops: Collection[str] | str = (),
    **options: Any,
) -> Report:
    """`check`, which fails the test with the report unless it passes."""
    __tracebackhide__ = True
    report = check(project, ops, **options)
    if not report.ok:
        raise AssertionError(f"\n{report}")
    return report
