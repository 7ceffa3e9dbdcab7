"""What is known of a tensor before it exists."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, SupportsIndex

from ..errors import InvalidArgumentError
from ..model import UNKNOWN_RANK
from ..model.dtypes import GE_NUMBERS
from .dtypes import GE_UNDEFINED, NAMES, parse_dtype

Shape = tuple[int | None, ...]


class DTypeName(str):
    """A dtype's name, which also equals that dtype in NumPy's spellings."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        try:
            return str.__eq__(self, parse_dtype(other))
        except ValueError:
            return False

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _read_shape(shape: Iterable[SupportsIndex | None] | None, what: str) -> Shape | None:
    if shape is None:
        return None
    try:
        dims = tuple(None if dim is None else operator.index(dim) for dim in shape)
        if all(dim is None or -1 <= dim < 2**63 for dim in dims):
            return tuple(None if dim == -1 else dim for dim in dims)
    except TypeError:
        pass
    raise InvalidArgumentError(f"TensorSpec: {what} is {shape!r}, but must hold sizes or None")


class TensorSpec:
    """A dtype and a shape.

    None is an unknown dimension, or as the whole shape an unknown rank. `max_shape` bounds each
    dimension, with None for no bound.
    """

    __slots__ = ("dtype", "max_shape", "shape")

    def __init__(
        self,
        dtype: object,
        shape: Iterable[SupportsIndex | None] | None = None,
        max_shape: Iterable[SupportsIndex | None] | None = None,
    ) -> None:
        try:
            self.dtype = None if dtype is None else DTypeName(parse_dtype(dtype))
        except ValueError as error:
            raise InvalidArgumentError(f"TensorSpec: dtype is {dtype!r}, but {error}") from None
        self.shape = _read_shape(shape, "shape")
        self.max_shape = self.shape
        if (bounds := _read_shape(max_shape, "max_shape")) is not None:
            pairs = list(zip(self.shape or (), bounds, strict=False))
            fits = all(dim is None or bound is None or dim <= bound for dim, bound in pairs)
            if self.shape is None or len(bounds) != len(self.shape) or not fits:
                raise InvalidArgumentError(
                    f"TensorSpec: max_shape {bounds} does not bound {self.shape}"
                )
            self.max_shape = tuple(bound if dim is None else dim for dim, bound in pairs)

    @staticmethod
    def from_ge(dtype: int, dims: Sequence[int], max_dims: Sequence[int]) -> TensorSpec:
        return TensorSpec(
            NAMES.get(dtype), None if tuple(dims) == UNKNOWN_RANK else dims, max_dims or None
        )

    def to_ge(self) -> tuple[int, list[int], list[int]]:
        """The dtype, dimensions and bounds, with -1 for what is unknown."""
        dtype = GE_UNDEFINED if self.dtype is None else GE_NUMBERS[self.dtype]
        if self.shape is None:
            return dtype, list(UNKNOWN_RANK), []
        bounds = self.max_shape or () if self.max_shape != self.shape else ()
        dims, max_dims = (
            [-1 if dim is None else dim for dim in part] for part in (self.shape, bounds)
        )
        return dtype, dims, max_dims

    def __eq__(self, other: object) -> bool:
        return type(other) is TensorSpec and self.to_ge() == other.to_ge()

    def __hash__(self) -> int:
        return hash((self.dtype, self.shape, self.max_shape))

    def __repr__(self) -> str:
        bound = f", max_shape={self.max_shape}" if self.max_shape != self.shape else ""
        return f"TensorSpec({self.dtype!r}, {self.shape}{bound})"


class NodeBuilder(Protocol):
    def add_node(
        self, state: Any, inputs: list[Any], name: str | None
    ) -> tuple[list[Any], list[int]]:
        """Returns the node's outputs, and how many of them each port has."""


class GraphValue(TensorSpec):
    """A tensor of a graph. Given one, an op adds a node and runs nothing."""

    __slots__ = ("graph", "id", "name")

    def __init__(self, graph: NodeBuilder, id: int, name: str, spec: TensorSpec) -> None:
        self.dtype, self.shape, self.max_shape = spec.dtype, spec.shape, spec.max_shape
        self.graph, self.id, self.name = graph, id, name

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<graph value '{self.name}': {self.dtype} {self.shape}>"
