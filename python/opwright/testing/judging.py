"""Whether a result differs from the reference's by more than a right kernel's may.

Most results are simply close. For one that is not, the reference is run again: in wider dtypes, to
see whether it overflowed or rounded itself, and on slightly changed inputs, to see how much
rounding the problem magnifies.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..runtime.dtypes import Array, name_of
from . import detectors
from .calls import Call
from .reference import Answer, Reference, is_float
from .specs import OpSpec

_ROUNDOFF = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 2.0**-24, "float64": 2.0**-53}
_HALF_OF_LARGEST = {"float16": 2.0**15, "float64": 2.0**1023}


class Judge:
    def __init__(
        self, spec: OpSpec, reference: Reference, call: Call, names: Sequence[str]
    ) -> None:
        self.spec, self.reference, self.names = spec, reference, names
        self.inputs, self.floats = call.inputs, list(filter(is_float, call.inputs))

    def _roundoff(self, actual: Sequence[Array]) -> float:
        arrays = (*self.floats, *filter(is_float, actual))
        return max((_ROUNDOFF[name_of(x.dtype)] for x in arrays), default=_ROUNDOFF["float32"])

    def _allowance(self, index: int, actual: Array, wide: Array) -> Array:
        """What rounding may cost: a roundoff for each term, times the problem's sensitivity."""
        stored = self._roundoff([actual])
        summed = min(stored, _ROUNDOFF["float32"])
        step = 32 * summed if summed > _ROUNDOFF["float64"] else 2.0**-44
        sensitivity = abs(wide)
        for pair in self.reference.nudged_answers(step, inexact_only=False):
            moved = [answer.outputs[index : index + 1] for answer in pair]
            if all(each and each[0].shape == wide.shape for each in moved):
                # A step in the function shows on one side only, and is no rounding.
                change = np.minimum(*(abs(each[0].astype(float) - wide) for each in moved))
                sensitivity = np.fmax(sensitivity, change / step)
        lengths = (max((*x.shape, x.size // max(actual.size, 1))) for x in self.inputs)
        return np.asarray(sensitivity * (4 * stored + summed * max(lengths, default=1) / 2))

    def _excused_integers(self, actual: Array, expected: Array, wide: Array) -> Array:
        # C++ leaves a cast of NaN, and a division by zero, to the kernel.
        if not self.reference.answer.errors.isdisjoint(("invalid", "divide")):
            return np.array(True)
        if actual.dtype == bool:
            return np.array(False)
        limits, has_integers = (
            np.iinfo(actual.dtype),
            any(x.dtype.kind in "iu" for x in self.inputs),
        )
        reference_overflowed = (wide != expected) & has_integers
        return np.asarray((wide < limits.min) | (wide > limits.max) | reference_overflowed)

    def _excused_floats(self, index: int, actual: Array, expected: Array, wide: Array) -> Array:
        ours, theirs, wide = (array.astype(np.float64) for array in (actual, expected, wide))
        excused = np.isfinite(ours - wide) & (
            abs(ours - wide) <= self._allowance(index, actual, wide)
        )
        if not self.reference.answer.errors.isdisjoint(("overflow", "underflow")):
            excused |= ~np.isfinite(theirs) & (~np.isfinite(wide) | ~np.isfinite(ours))
        if any(np.isinf(array.astype(float)).any() for array in self.floats):
            excused |= np.isnan(wide) & np.isinf(ours)
        near_overflow = wide * np.sign(ours) > _HALF_OF_LARGEST.get(name_of(actual.dtype), 2.0**127)
        return np.asarray(excused | (np.isinf(ours) & near_overflow))

    def _excused(self, index: int, actual: Array, expected: Array) -> Array:
        """The elements at which a right kernel may differ from every answer of the reference."""
        answer = self.reference.wide_answer
        wide = answer.outputs[index] if answer and len(answer.outputs) > index else expected
        wide = wide if wide.shape == expected.shape else expected
        if actual.dtype.kind in "iub":
            return self._excused_integers(actual, expected, wide)
        if is_float(actual):
            return self._excused_floats(index, actual, expected, wide)
        return np.array(False)

    def _other_answers(self, actual: Sequence[Array]) -> Iterator[Answer]:
        """Those that are as right as the first. Rounding may put an inexact value on either side
        of a threshold, but must leave a tie between exact ones alone."""
        if self.reference.wide_answer:
            yield self.reference.wide_answer
        if self.floats or any(isinstance(x, float) for x in self.reference.keywords.values()):
            for pair in self.reference.nudged_answers(4 * self._roundoff(actual), True):
                yield from pair

    def _fair_difference(self, actual: Sequence[Array], plain: str) -> str | None:
        expected, tolerance = self.reference.answer.outputs, self.spec.tolerance
        others = [answer.outputs for answer in self._other_answers(actual)]
        if any(not detectors.difference(self.names, actual, x, tolerance) for x in others):
            return None
        if [x.shape for x in actual] != [x.shape for x in expected]:
            return plain
        for index, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
            wrong = detectors.mismatches(ours, theirs, tolerance)
            for other in (x[index] for x in others if len(x) > index):
                if other.shape == ours.shape:
                    wrong = wrong & detectors.mismatches(ours, other, tolerance)
            if wrong.any() and (wrong := wrong & ~self._excused(index, ours, theirs)).any():
                return detectors.describe(self.names[index], ours, theirs, wrong)
        return None

    def verdict(self, actual: Sequence[Array]) -> str | None:
        """What is wrong with the kernel's outputs."""
        expected = self.reference.answer.outputs
        with np.errstate(all="ignore"):
            if not self.spec.compare:
                plain = detectors.difference(self.names, actual, expected, self.spec.tolerance)
                return plain and self._fair_difference(actual, plain)
            results = [x[0] if len(self.names) == 1 else tuple(x) for x in (actual, expected)]
            try:
                agrees = self.spec.compare(*results, **self.reference.arguments())
            except Exception as error:
                return f"the spec's comparison raised {type(error).__name__}: {str(error).strip()}"
        return None if agrees is None or np.all(agrees) else "the spec's comparison gave False"
