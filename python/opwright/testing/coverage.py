"""What the successful calls of an op reached, and so what "ok" does not speak for."""

from collections.abc import Hashable, Iterator
from typing import Any

from ..runtime.inputs import dtype_of
from .builder import Builder
from .calls import Call, Origin
from .constraints import dtype_key
from .trial import Trial

# A kernel with no samples must accept this share of the calls that its declaration allows,
_LEAST_ACCEPTED = 0.1
# and some input of more elements than this, if it is offered many.
_TINY, _MANY = 4, 50

Feature = tuple[Hashable, Any]


def _words(key: Any, value: Any) -> str:
    match key:
        case ("rank", name):
            return f"{name} of rank {value}"
        case ("present", name):
            return f"{name} {'present' if value else 'absent'}"
        case ("sign", name):
            return f"{name} {'<' if value < 0 else '>' if value else '='} 0"
        case ("dtype", name):
            return f"{name}={value}"
    return f"{key}={value}"


def _sizes(call: Call) -> list[int]:
    return [array.size for array in call.inputs]


class Coverage:
    def __init__(self, builder: Builder | None) -> None:
        self.dtypes = builder.dtypes if builder else {}
        given = builder.op.given_names if builder else ()
        options = builder.options.items() if builder else ()
        self.options = {key: values for key, values in options if key in given}
        self.allowed: set[Feature] = {(k, x) for k, values in self.options.items() for x in values}
        self.reached: set[Feature] = set()
        self.with_results: set[Feature] = set()
        self.refusals = 0
        self.has_result = self.has_samples = False
        # For each derived call with no empty input, the size of the largest.
        self.accepted: list[int] = []
        self.refused: list[int] = []

    def _features(self, call: Call) -> Iterator[Feature]:
        for port, group in zip(call.op.inputs, call.groups, strict=True):
            yield from ((dtype_key(port), dtype_of(array)) for array in group)
            yield from ((("rank", port.name), len(array.shape or ())) for array in group)
            if port.optional:
                yield ("present", port.name), bool(group)
        for name, value in call.attrs().items():
            if name in self.options or name in self.dtypes or value is None:
                yield name, value
            elif isinstance(value, int | float):
                yield ("sign", name), (value > 0) - (value < 0)

    def add(self, trial: Trial, is_guided: bool = False) -> None:
        """Of a call that the op's own rules allow. A guided one was made to be accepted."""
        features, is_sample = set(self._features(trial.call)), trial.origin is Origin.SAMPLE
        self.allowed |= features
        self.refusals += bool(trial.refusal)
        if not is_sample and not is_guided and all(sizes := _sizes(trial.call)):
            (self.refused if trial.refusal else self.accepted).append(max(sizes, default=0))
        if trial.outputs is None:
            return
        self.has_samples |= is_sample
        self.reached |= features
        sizes = [array.size for array in trial.outputs] or _sizes(trial.call)
        if any(sizes) or not sizes:
            self.has_result = True
            self.with_results |= features

    def unreached(self) -> list[str]:
        return sorted(_words(*each) for each in self.allowed - self.reached)

    def shortfall(self) -> str | None:
        """Why the op cannot pass on so little."""
        wanted = [(key, dtype) for key, choices in self.dtypes.items() for dtype in choices]
        if missing := [_words(*each) for each in wanted if each not in self.with_results]:
            return f"no successful launch with a non-empty result for {', '.join(missing)}"
        if not self.has_result:
            return "no successful launch with a non-empty result"
        if self.has_samples:
            return None
        total, largest = len(self.accepted) + len(self.refused), max(self.accepted, default=0)
        if len(self.accepted) < _LEAST_ACCEPTED * total:
            return f"the kernel refuses {len(self.refused) / total:.0%} of what its rules allow"
        if largest <= _TINY and sum(size > _TINY for size in self.refused) > _MANY:
            return f"the kernel refuses all whose inputs pass {largest} element(s)"
        return None
