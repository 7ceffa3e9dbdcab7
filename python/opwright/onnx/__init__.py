"""ONNX models with our nodes in them: exported from PyTorch, and run on the simulator."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from ..runtime.dtypes import Array

__all__ = ["export", "run"]


def export(module: Any, args: Any, path: str | os.PathLike[str], **options: Any) -> None:
    """Writes a model of opset 18, in which each project's nodes have a domain of its name.

    Args:
        module: A `torch.nn.Module` that calls ops through their `torch` wrappers.
        args: Example inputs, as a tuple.
        path: The file to write.
        options: For `torch.onnx.export`, such as `input_names` and `dynamic_shapes`.
    """
    from .exporting import export_module

    export_module(module, args, path, options)


def run(model: Any, feeds: Mapping[str, Any], take: Collection[str] | str = ()) -> list[Array]:
    """Runs the nodes of loaded projects on the simulator, and the rest on ONNX's own evaluator.

    Args:
        model: A path, or a ModelProto.
        feeds: The model's inputs, by name.
        take: Standard ops, whose nodes go to the ops that have these as their `onnx_name`.

    Returns:
        The model's outputs, in order.
    """
    from .running import run_model

    return run_model(model, feeds, [take] if isinstance(take, str) else take)
