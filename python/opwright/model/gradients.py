"""How an op's `gradient` is called. Names do the wiring."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from .dtypes import FLOATS, INTEGERS
from .op import Op, Port

_PREFIX, _SUFFIX = "grad_", "_shape"


class Takes(Enum):
    INPUT = auto()
    OUTPUT = auto()
    # Of the loss, with respect to an output.
    UPSTREAM = auto()
    INPUT_SHAPE = auto()
    OUTPUT_SHAPE = auto()


class Feed(NamedTuple):
    """What one input of the gradient op takes, of which port of the forward op."""

    takes: Takes
    port: Port


def _feeds_by_name(forward: Op) -> dict[str, Feed]:
    # Later entries win, so a port that is itself called `x_shape` keeps its name.
    found = {p.name + _SUFFIX: Feed(Takes.OUTPUT_SHAPE, p) for p in forward.outputs}
    found |= {p.name + _SUFFIX: Feed(Takes.INPUT_SHAPE, p) for p in forward.inputs}
    found |= {p.name: Feed(Takes.OUTPUT, p) for p in forward.outputs}
    found |= {p.name: Feed(Takes.INPUT, p) for p in forward.inputs}
    return found | {_PREFIX + p.name: Feed(Takes.UPSTREAM, p) for p in forward.outputs}


def is_differentiable(op: Op, port: Port) -> bool:
    return any(dtype in FLOATS or dtype.startswith("complex") for dtype in op.dtypes_of(port))


class Wiring:
    """For a pair in which `faults` has found nothing."""

    def __init__(self, forward: Op, backward: Op) -> None:
        self.backward = backward
        self.feeds = [_feeds_by_name(forward)[port.name] for port in backward.inputs]
        # For each output of the gradient op, the input whose gradient it is.
        self.results = [port.name.removeprefix(_PREFIX) for port in backward.outputs]
        # The outputs whose gradients it takes.
        self.upstream = {feed.port.name for feed in self.feeds if feed.takes is Takes.UPSTREAM}

    def arguments(
        self, attrs: Mapping[str, Any], take: Callable[[Feed], Sequence[Any]]
    ) -> dict[str, Any]:
        """The gradient op's inputs and attributes, by name. `take` gives a port's tensors."""
        found = {name: attrs[name] for name in self.backward.given_names}
        for port, feed in zip(self.backward.inputs, self.feeds, strict=True):
            group = list(take(feed))
            if not group and feed.takes is Takes.INPUT and feed.port.default is not None:
                group = [feed.port.default]
            found[port.name] = group if self.backward.is_list(port) else next(iter(group), None)
        return found


def _feed_faults(forward: Op, backward: Op, port: Port, feed: Feed) -> Iterator[str]:
    source, dtypes = feed.port, set(backward.dtypes_of(port))
    is_shape = feed.takes in (Takes.INPUT_SHAPE, Takes.OUTPUT_SHAPE)
    if backward.is_list(port) != forward.is_list(source):
        yield f"its input '{port.name}' must be a list if and only if '{source.name}' is one"
    if source.optional and not port.optional and (is_shape or source.default is None):
        yield f"its input '{port.name}' must be optional, as '{source.name}' is"
    if port.default not in (None, source.default):
        yield f"its input '{port.name}' has another default than '{source.name}'"
    if is_shape and not INTEGERS.issuperset(dtypes):
        yield f"its input '{port.name}' gets a shape, and must have integer dtypes"
    if not is_shape and dtypes and dtypes.isdisjoint(forward.dtypes_of(source) or dtypes):
        yield f"its input '{port.name}' has none of the dtypes of '{source.name}'"


def faults(forward: Op, backward: Op) -> Iterator[str]:
    """Why `backward` cannot be the gradient of `forward`."""
    feeds, inputs = _feeds_by_name(forward), {_PREFIX + p.name: p for p in forward.inputs}
    for port in backward.inputs:
        if port.name in feeds:
            yield from _feed_faults(forward, backward, port, feeds[port.name])
        else:
            yield f"its input '{port.name}' matches nothing; it may be {', '.join(sorted(feeds))}"
    if not any(feeds[p.name].takes is Takes.UPSTREAM for p in backward.inputs if p.name in feeds):
        wanted = " or ".join(_PREFIX + port.name for port in forward.outputs)
        yield f"it takes the gradient of no output; give it an input called {wanted}"
    for attr in backward.given_attrs:
        source = forward.attrs_by_name.get(attr.name)
        if source is None:
            yield f"its attribute '{attr.name}' matches none of {forward.name}'s"
        elif source.type != attr.type or source.optional > attr.optional:
            type = "optional " * source.optional + source.type
            yield f"its attribute '{attr.name}' must be {type}"
    for port in backward.outputs:
        if port.name not in inputs:
            yield f"its output '{port.name}' matches nothing; it may be {', '.join(inputs)}"
        elif not is_differentiable(forward, inputs[port.name]):
            yield f"its output '{port.name}' is the gradient of an input that is never a float"
        elif backward.is_list(port) != forward.is_list(inputs[port.name]):
            yield f"its output '{port.name}' must be a list if and only if that input is one"
    if not backward.outputs:
        yield f"it has no output; give it one of {', '.join(inputs)}"
