"""A declared gradient, against finite differences of the op itself."""

from collections.abc import Iterator, Sequence
from typing import Any

import ml_dtypes
import numpy as np

from ..errors import InvalidArgumentError
from ..model.gradients import Feed, Takes, Wiring
from ..runtime.attributes import as_plain
from ..runtime.dtypes import Array
from ..runtime.entry import Entry
from .calls import Call
from .reference import is_float
from .runner import Conditions, Outcome, Runner
from .trial import Fault

_ELEMENTS_PER_INPUT = 6
# Of the largest slope that is compared. A mistake in a formula is far larger.
_TOLERANCE = 0.02
# An output is taken to be within this many units in its last place. Halves are computed as floats.
_ROUNDING, _ROUNDING_OF_HALVES = 16, 0.5
# Times the usual step. Rounding in a kernel hides a short one, and a wave fools a long one.
_OTHER_STEPS = (4, 16, 64, 256, 1 / 16, 1 / 256)


def _is_inexact(array: Any) -> bool:
    return is_float(array) or array.dtype.kind == "c"


def _epsilon(array: Array) -> float:
    return float(ml_dtypes.finfo(array.dtype).eps)  # type: ignore[no-untyped-call]


def _wide(array: Array) -> Array:
    return array.astype(complex if array.dtype.kind == "c" else float)


class GradientTrial:
    """For one call. The loss is the sum of its outputs, each element with a random weight.

    A slope counts only where two steps, and both sides, agree on it. So a kink, a jump or rounding
    leaves an element uncompared, and is no finding.
    """

    def __init__(self, call: Call, backward: Entry[Any], runner: Runner) -> None:
        self.call, self.backward, self.runner = call, backward, runner
        self.wiring = Wiring(call.op, backward.declaration)
        self.launches = self.compared = 0
        self._rng = np.random.default_rng(0)

    def _launch(self, call: Call) -> Outcome:
        self.launches += 1
        return self.runner.launch(*call, Conditions())

    def _by_port(self, outcome: Outcome, call: Call) -> dict[str, list[Array]]:
        remaining = iter(outcome.outputs)
        pairs = zip(call.op.outputs, outcome.counts, strict=True)
        return {port.name: [next(remaining) for _ in range(count)] for port, count in pairs}

    def _declared(self, outputs: dict[str, Any], weights: dict[str, Any]) -> dict[str, list[Array]]:
        """What the gradient op gives for each input."""
        call = self.call
        inputs: dict[str, Any] = dict(
            zip((p.name for p in call.op.inputs), call.groups, strict=True)
        )
        sources = {Takes.INPUT: inputs, Takes.OUTPUT: outputs, Takes.UPSTREAM: weights}
        shaped = {Takes.INPUT_SHAPE: inputs, Takes.OUTPUT_SHAPE: outputs}

        def take(feed: Feed) -> Sequence[Any]:
            if feed.takes in shaped:
                return [list(x.shape) for x in shaped[feed.takes][feed.port.name]]
            return list(sources[feed.takes][feed.port.name])

        attrs = {name: as_plain(x) for name, x in call.binding.all_attrs(call.groups).items()}
        try:
            gradient = Call.of(self.backward, self.wiring.arguments(attrs, take))
            outcome = self._launch(gradient)
        except InvalidArgumentError as error:
            raise Fault("gradient", f"its gradient cannot take this call: {error}") from None
        if outcome.error:
            raise Fault("gradient", f"its gradient fails for this call: {outcome.message}")
        groups = self._by_port(outcome, gradient).values()
        return dict(zip(self.wiring.results, groups, strict=True))

    def _change(self, place: tuple[int, int, int], step: complex) -> tuple[float, float] | None:
        """The loss's slope over one step of one element, and how far rounding may have moved it."""
        port, index, element = place
        groups: list[list[Any]] = [list(group) for group in self.call.groups]
        before = groups[port][index]
        moved = groups[port][index] = before.copy()
        moved.flat[element] += step
        length = abs(_wide(moved).flat[element] - _wide(before).flat[element])
        outcome = self._launch(self.call._replace(groups=groups))
        if outcome.error or not length or [x.shape for x in outcome.outputs] != self._shapes:
            return None
        rise = noise = 0.0
        for name, group in self._by_port(outcome, self.call).items():
            for new, old, weight in zip(
                group, self._outputs[name], self._weights.get(name, ()), strict=False
            ):
                changed = new != old
                rise += float((weight.conj() * (_wide(new) - _wide(old)))[changed].real.sum())
                # An output that kept its value may hide a change, but many of them tell nothing.
                sizes = abs(_wide(weight) * _wide(old))
                worst = sizes[changed].sum() + sizes.max(initial=0)
                units = _ROUNDING_OF_HALVES if old.itemsize == 2 else _ROUNDING
                noise += units * _epsilon(old) * float(worst)
        return rise / length, noise / length

    def _slope(self, place: tuple[int, int, int], step: complex) -> tuple[float, float] | None:
        """With the most by which it can be off."""
        found = [self._change(place, step * each) for each in (1, -1, 0.37, -0.37)]
        if None in found:
            return None
        slopes, noises = np.transpose(list(filter(None, found)))
        slopes *= (1, -1, 1, -1)
        far, near = slopes[:2].mean(), slopes[2:].mean()
        # On a smooth curve the two sides close in as the step does. At a kink they stay apart.
        kink = abs((slopes[2] - slopes[3]) - 0.37 * (slopes[0] - slopes[1]))
        doubt = 4 * (abs(far - near) + kink) + noises[2:].max()
        return (float(near), float(doubt)) if np.isfinite(doubt) else None

    def _has_support(
        self, place: tuple[int, int, int], step: complex, claimed: float, off_by: float
    ) -> bool:
        """Whether a step of another length gives a slope that is much nearer to the claim."""
        if claimed == 0:
            # Right for a staircase, which is level over some short step.
            changes = (
                self._change(place, step * side / 2**n) for n in range(4, 16) for side in (1, -1)
            )
            if any(
                slope == 0 and noise < _ROUNDING * off_by for slope, noise in filter(None, changes)
            ):
                return True
        found = (self._slope(place, step * factor) for factor in _OTHER_STEPS)
        return any(abs(claimed - slope) < off_by / 3 for slope, _ in filter(None, found))

    def _compare(self, port: int, index: int, declared: Array) -> Iterator[str]:
        tensor: Any = self.call.groups[port][index]
        name = self.call.op.inputs[port].name
        label = f"{name}[{index}]" if self.call.op.is_list(self.call.op.inputs[port]) else name
        if declared.shape != tensor.shape:
            yield f"has shape {list(declared.shape)} for '{label}', which has {list(tensor.shape)}"
            return
        epsilon = max(map(_epsilon, (tensor, *(x for g in self._weights.values() for x in g))))
        inner = self._rng.permutation(tensor.size)[: _ELEMENTS_PER_INPUT - 2]
        given = _wide(declared).ravel()
        scale = float(np.nan_to_num(abs(given), posinf=0).max(initial=0))
        for element in dict.fromkeys([0, tensor.size - 1, *inner.tolist()] if tensor.size else []):
            step = max(epsilon, 1e-12) ** (1 / 3) * max(abs(_wide(tensor).flat[element]), 0.1)
            for direction in (1, 1j) if tensor.dtype.kind == "c" else (1,):
                place = port, index, element
                if (found := self._slope(place, step * direction)) is None:
                    continue
                (slope, doubt), claimed = found, (given[element] / direction).real
                if doubt > 0.25 * max(abs(slope), scale):
                    continue
                self.compared += 1
                share = _TOLERANCE + 4 * _epsilon(declared)
                off_by, allowed = abs(claimed - slope), share * max(abs(slope), scale / 10) + 1e-6
                if off_by <= doubt + allowed:
                    continue
                if np.isinf(claimed) or not self._has_support(
                    place, step * direction, claimed, off_by
                ):
                    at = [int(each) for each in np.unravel_index(element, tensor.shape)]
                    yield (
                        f"gives {claimed:.5g} for '{label}' at {at}, but finite differences give "
                        f"{slope:.5g}"
                    )

    def run(self) -> None:
        """Raises Fault."""
        base = self._launch(self.call)
        numbers = [x for x in (*self.call.inputs, *base.outputs) if _is_inexact(x)]
        if base.error or not all(np.isfinite(_wide(x)).all() for x in numbers):
            return
        self._outputs, self._shapes = (
            self._by_port(base, self.call),
            [x.shape for x in base.outputs],
        )
        used = self.wiring.upstream
        if not all(_is_inexact(x) for name in used for x in self._outputs[name]):
            return
        self._weights = {
            name: list(map(self._weights_for, self._outputs[name])) for name in sorted(used)
        }
        declared = self._declared(self._outputs, self._weights)
        for port, (each, group) in enumerate(
            zip(self.call.op.inputs, self.call.groups, strict=True)
        ):
            for index, (tensor, gradient) in enumerate(
                zip(group, declared.get(each.name, ()), strict=False)
            ):
                for detail in self._compare(port, index, gradient) if _is_inexact(tensor) else ():
                    raise Fault("gradient", f"{self.backward.name} {detail}")

    def _weights_for(self, output: Array) -> Array:
        def draw() -> Any:
            return self._rng.uniform(0.5, 2, output.shape) * self._rng.choice((-1, 1), output.shape)

        weights = np.empty_like(output)
        weights[...] = draw() + 1j * draw() if output.dtype.kind == "c" else draw()
        return weights
