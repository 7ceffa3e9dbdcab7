"""Ascend AI-CPU ops, declared once in YAML and run on any Linux machine from NumPy."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import ops, pickling, raw_ops
from .errors import (
    BuildError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
    ResourceExhaustedError,
    UnimplementedError,
)
from .runtime.api import execute, get_num_threads, infer, reset_state, set_num_threads
from .runtime.library import Library, load_builtin
from .runtime.tensor_spec import TensorSpec

if TYPE_CHECKING:
    from . import losses, sets, testing
    from . import onnx as onnx
    from . import torch as torch
    from .graph import Graph
    from .project.loading import load
    from .sparse import SparseTensor

# Without `onnx` and `torch`, since `import *` must work without the extras.
__all__ = [
    "BuildError",
    "Graph",
    "InvalidArgumentError",
    "Library",
    "NotFoundError",
    "OpError",
    "ResourceExhaustedError",
    "SparseTensor",
    "TensorSpec",
    "UnimplementedError",
    "execute",
    "get_num_threads",
    "infer",
    "load",
    "losses",
    "ops",
    "raw_ops",
    "reset_state",
    "set_num_threads",
    "sets",
    "testing",
]

load_builtin(sys.modules[__name__])
pickling.install()

# Imported on first use, to keep `import opwright` light.
_LAZY = {
    "Graph": ".graph",
    "SparseTensor": ".sparse",
    "load": ".project.loading",
    "losses": ".losses",
    "onnx": ".onnx",
    "sets": ".sets",
    "testing": ".testing",
    "torch": ".torch",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'opwright' has no attribute '{name}'")
    module = importlib.import_module(_LAZY[name], __name__)
    value = globals()[name] = module if _LAZY[name] == f".{name}" else getattr(module, name)
    return value
