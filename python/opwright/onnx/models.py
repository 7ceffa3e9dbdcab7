"""A model that is about to be rewritten."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..codegen.onnx_files import damage_in, graphs_in, onnx, read_model, with_functions_inlined
from ..errors import InvalidArgumentError
from .nodes import Catalogue


def own_copy(model: Any, catalogue: Catalogue) -> Any:
    """Of a file or a ModelProto, with its functions inlined, unless they stand for our ops."""

    if isinstance(model, str | os.PathLike):
        copy = read_model(Path(model))
    elif not isinstance(model, onnx.ModelProto):
        raise InvalidArgumentError(f"a model is a path or a ModelProto, not {type(model).__name__}")
    elif damage := damage_in(model):
        raise InvalidArgumentError(f"the model is not valid: {damage}")
    else:
        (copy := onnx.ModelProto()).CopyFrom(model)
    ours = [(x.domain, x.name) for x in copy.functions if catalogue.find(x.domain, x.name)]
    return with_functions_inlined(copy, ours)


def refuse(faults: Sequence[str], remedy: str = "") -> None:
    """If there are any."""
    if faults:
        lines = ["the model cannot be converted:", *(f"  {fault}" for fault in faults), remedy]
        raise InvalidArgumentError("\n".join(filter(None, lines)))


class Names:
    """Gives out names that the model does not have."""

    def __init__(self, model: Any) -> None:
        self._taken: set[str] = set()
        for graph in graphs_in(model.graph):
            self._taken.update(x.name for x in (*graph.input, *graph.initializer, *graph.node))
            self._taken.update(name for node in graph.node for name in node.output)

    def fresh(self, stem: str) -> str:
        name = f"{stem}_{len(self._taken)}" if stem in self._taken else stem
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name
