"""All the checks of one op."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import model
from ..errors import InvalidArgumentError, OpError
from ..model.expressions import Expr
from ..project.layout import Project
from ..runtime.inputs import dtype_of
from ..runtime.library import Runnable
from ..runtime.tensor_spec import TensorSpec
from . import detectors
from .calls import Call
from .derivation import PROFILES, Deriver, Sketch
from .report import Finding, OpReport
from .runner import Conditions, Outcome, Runner
from .specs import OpSpec

ATTEMPTS = 24
VIOLATION_ATTEMPTS = 100

_PLAIN = Conditions()
_OTHER_FILL = Conditions(fill=0x5A)
_SPLITS = {
    "on 3 threads": Conditions(threads=3, ignore_grain=True),
    "with ParallelFor cut in 2": Conditions(threads=2, pieces=2, ignore_grain=True),
    "with ParallelFor cut in 13": Conditions(threads=7, pieces=13, ignore_grain=True),
}
# A kernel may refuse a call. Any other error is a fault.
_REFUSALS = ("InvalidArgument", "NotFound", "ResourceExhausted", "Failed")
# Where a finding's kind is not the error's own name.
_FAULTS = {"Internal": "kernel", "BrokenShape": "shape"}


class _GiveUp(Exception):
    """Further launches would only repeat a finding, slowly."""


class Examination:
    def __init__(
        self,
        project: Project,
        op: Runnable,
        declaration: model.Op | None,
        spec: OpSpec,
        runner: Runner,
        host: Runner | None,
    ) -> None:
        """`host` gives the results that those of another target must equal."""
        self.project, self.op, self.spec, self.runner, self.host = project, op, spec, runner, host
        self.report = OpReport(op.name)
        self.rng = np.random.default_rng(zlib.crc32(op.name.encode()))
        self.deriver = Deriver(declaration, self.rng) if declaration else None
        self.covered: set[tuple[str, str | None]] = set()
        self.valid: list[tuple[Sketch, Call, Outcome]] = []
        self.last_refusal = ""

    def find(self, kind: str, message: str, call: Call | None = None) -> None:
        """Keeps the first finding of each kind for each argument."""
        message = message.removeprefix(f"{self.op.name}: ")
        subject = message.split("'")[1:2]
        if any(
            f.kind == kind and f.message.split("\n")[0].split("'")[1:2] == subject
            for f in self.report.findings
        ):
            return
        replay = ""
        if call:
            message += f"\nwith {call.describe() or 'no inputs'}"
            folder = (
                self.project.build_dir / "findings" / f"{self.op.name}-{len(self.report.findings)}"
            )
            replay = call.save(self.project, folder)
        self.report.findings.append(Finding(self.op.name, kind, message, replay))

    def launch(self, call: Call, conditions: Conditions = _PLAIN) -> Outcome:
        self.report.launches += 1
        outcome = self.runner.launch(*call, conditions)
        for kind, message in outcome.findings:
            self.find(kind, message, call)
        if outcome.error and outcome.error not in _REFUSALS:
            kind = _FAULTS.get(outcome.error, outcome.error.lower())
            self.find(kind, outcome.message, call)
            if kind in ("hang", "sanitizer", "unimplemented"):
                raise _GiveUp
        return outcome

    def compare(
        self,
        kind: str,
        cause: str,
        call: Call,
        base: Outcome,
        other: Outcome,
        tolerance: float | None = 0,
    ) -> bool:
        """Returns whether they agree."""
        detail = (
            other.message
            if other.error
            else detectors.difference(
                call.output_names(base.counts), base.outputs, other.outputs, tolerance
            )
        )
        if detail:
            self.find(kind, f"{cause}: {detail}", call)
        return not detail

    def check_repeatable(self, call: Call, base: Outcome) -> bool:
        names, refilled = call.output_names(base.counts), self.launch(call, _OTHER_FILL)
        runs = [(_PLAIN.fill, base.outputs), (_OTHER_FILL.fill, refilled.outputs)]
        gaps = [] if refilled.error else list(detectors.unwritten(names, runs))
        for message in gaps:
            self.find("unwritten", message, call)
        if gaps or not detectors.difference(names, base.outputs, refilled.outputs, 0):
            return not gaps
        if detail := detectors.difference(names, base.outputs, self.launch(call).outputs, 0):
            # Existing kernels cannot declare that they are random.
            op = call.op
            if self.spec.reference or (op.kernel and not op.stateful):
                self.find("unrepeatable", f"equal launches gave different results: {detail}", call)
            else:
                note = "equal launches gave different results, so splits were not compared"
                self.report.notes += [note] * (note not in self.report.notes)
            return False
        return self.compare(
            "unwritten", "the result depends on what the outputs held before", call, base, refilled
        )

    def check_partial_shapes(self, call: Call, base: Outcome) -> None:
        """Hiding sizes or ranks from InferShape must never make it contradict the real result."""

        def hide(tensor: Any, sizes: float, ranks: float) -> TensorSpec:
            dims = [None if self.rng.random() < sizes else n for n in tensor.shape]
            return TensorSpec(dtype_of(tensor), None if self.rng.random() < ranks else dims)

        for shares in ((0, 0), (0.4, 0), (1, 0), (0, 0.5)):
            specs: list[list[Any]] = [[hide(a, *shares) for a in group] for group in call.groups]
            inferred = self.runner.infer(call.binding, specs)
            # A node needs the number of its outputs, so that alone may not be unknown.
            if inferred.error and not any(p.count == model.COMPUTED_COUNT for p in call.op.outputs):
                self.find("shape", f"InferShape fails for {specs}: {inferred.message}", call)
            for name, spec, array in zip(
                call.output_names(base.counts), inferred.outputs, base.outputs, strict=False
            ):
                if detectors.contradicts(spec, array):
                    claim = f"InferShape gives {spec} for {specs}"
                    self.find(
                        "shape", f"output '{name}' has shape {array.shape}, but {claim}", call
                    )

    def check_reference(self, call: Call, base: Outcome) -> None:
        assert self.spec.reference
        try:
            with np.errstate(all="ignore"):
                expected = self.spec.reference(**call.keywords())
        except Exception as error:
            self.find(
                "reference",
                f"the reference raised {error!r} for a call that the kernel accepts",
                call,
            )
            return
        ports = call.op.outputs
        by_port = [expected] if len(ports) == 1 else list(expected or ())
        flat = [
            each
            for port, value in zip(ports, by_port, strict=False)
            for each in (value if call.op.is_list(port) else [value])
        ]
        self.compare(
            "reference",
            "the reference disagrees",
            call,
            base,
            Outcome("", "", (), flat),
            self.spec.tolerance,
        )

    def examine(self, call: Call, base: Outcome) -> None:
        """The checks of a call that has succeeded once."""
        op = call.op
        tensors: list[Any] = [*(a for group in call.groups for a in group), *base.outputs]
        if any(array.size for array in base.outputs or tensors) or not tensors:
            self.covered.add(("", None))
            self.covered.update(
                (p.variable or p.name, dtype_of(a))
                for p, group in zip(op.inputs, call.groups, strict=True)
                for a in group
            )
            self.covered.update(
                (name, value)
                for name, value in call.binding.attrs.items()
                if isinstance(value, str)
            )
        if not self.check_repeatable(call, base):
            return
        for how, conditions in _SPLITS.items():
            self.compare(
                "split", f"the result differs {how}", call, base, self.launch(call, conditions)
            )
        if op.kernel:
            late = self.launch(call, Conditions(strict=False))
            self.compare(
                "shape", "the result differs with outputs at their real size", call, base, late
            )
            self.check_partial_shapes(call, base)
        if self.spec.reference:
            self.check_reference(call, base)
        if self.host:
            on_host = self.host.launch(*call, _PLAIN)
            self.compare("target", "the host disagrees", call, base, on_host, self.spec.tolerance)

    def try_sketch(self, sketch: Sketch) -> tuple[Call, Outcome] | None:
        assert self.deriver
        arguments = self.deriver.arguments(sketch)
        try:
            call = None if arguments is None else Call.of(self.op, arguments)
            return (call, self.launch(call)) if call else None
        except InvalidArgumentError as error:
            self.last_refusal = str(error)
            return None

    def run_derived(self, deriver: Deriver) -> None:
        for dtypes in deriver.dtype_sets():
            # The second odd case starts past the attempt that keeps every default.
            for profile, first_attempt in (*((name, 0) for name in PROFILES), ("odd", 1)):
                for attempt in range(first_attempt, ATTEMPTS):
                    sketch = deriver.sketch(dtypes, profile, attempt)
                    if not (tried := self.try_sketch(sketch)):
                        continue
                    if tried[1].error in _REFUSALS:
                        self.last_refusal = tried[1].message
                        continue
                    if not tried[1].error:
                        self.valid.append((sketch, *tried))
                        self.examine(*tried)
                    break

    def run_samples(self) -> None:
        samples = self.spec.samples
        for number, arguments in enumerate(samples(self.rng) if callable(samples) else samples):
            try:
                call = Call.of(self.op, arguments)
                outcome = self.launch(call)
            except OpError as error:
                self.find("refused", f"sample {number} is not a valid call: {error}")
                continue
            if not outcome.error:
                self.examine(call, outcome)
            elif outcome.error in _REFUSALS:
                self.find("refused", f"sample {number} was refused: {outcome.message}", call)

    def violations(self, deriver: Deriver, rule: Expr) -> Iterator[tuple[Call, Outcome]]:
        """Calls near valid ones, and some that are only near the declaration."""
        for attempt in range(VIOLATION_ATTEMPTS):
            near = (
                deriver.pick(self.valid)[0]
                if self.valid and attempt % 4 != 3
                else deriver.sketch(next(deriver.dtype_sets()), "odd", attempt)
            )
            if tried := self.try_sketch(deriver.violate(near, rule)):
                yield tried

    def run_preconditions(self, deriver: Deriver) -> None:
        for requirement in deriver.op.require:
            refusal = f": {requirement.id} failed:"
            if not any(
                refusal in outcome.message
                for _, outcome in self.violations(deriver, requirement.rule)
            ):
                self.report.unexercised.append(requirement.id)
        for attr in deriver.op.given_attrs:
            if attr.minimum is None or attr.depth:
                continue
            fitting = next(deriver.dtype_sets())
            arguments = deriver.arguments(deriver.sketch(fitting, "single", 0))
            if arguments is None:
                self.report.unexercised.append(f"{attr.name} >= {attr.minimum}")
                continue
            # Python would refuse the value first, and the compiled check is the one that ships.
            call = Call.of(self.op, arguments)
            call.binding.attrs[attr.name] = attr.minimum - 1
            if self.launch(call).error != "InvalidArgument":
                self.find(
                    "precondition", f"attribute '{attr.name}' was accepted below its minimum", call
                )

    def check_coverage(self) -> None:
        choices = self.deriver.choices if self.deriver else {}
        missing = [
            f"{name}={d}"
            for name, dtypes in choices.items()
            for d in dtypes
            if (name, d) not in self.covered
        ]
        if missing or not self.covered:
            hint = f"; the last refusal was: {self.last_refusal}" if self.last_refusal else ""
            subject = f" for {', '.join(missing)}" if missing else ""
            self.find(
                "coverage",
                (
                    f"no successful launch with a non-empty result{subject}. Add samples in "
                    f"tests/op_specs.py{hint}"
                ),
            )

    def run(self) -> OpReport:
        try:
            self.run_samples()
            if self.deriver:
                self.run_derived(self.deriver)
                self.run_preconditions(self.deriver)
            self.check_coverage()
        except _GiveUp:
            pass
        except OpError as error:
            self.find("unimplemented", str(error))
        return self.report
