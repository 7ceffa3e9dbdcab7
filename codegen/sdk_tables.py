"""The C++ tables of dtypes that the kernel library and the simulator are built with."""

from pathlib import Path

from ..model.dtypes import DTYPES, INTEGERS, ONNX_NUMBERS
from .rendering import render
from .vendor import ONNX_OPSETS
from .writer import Changes, write_atomically

_TABLES = {
    "dtype_table.h": "aicpu_kernels/opwright/base",
    "data_types.h": "simulator/include/opwright_simulator",
    "onnx_numbers.h": "op_proto/opwright/onnx",
}


def update(checkout: Path, changes: Changes) -> None:
    """They belong to opwright itself, so no project's generation touches them."""
    values: dict[str, object] = {
        "dtypes": DTYPES,
        "integers": INTEGERS,
        "onnx_numbers": ONNX_NUMBERS,
    }
    values["opsets"] = ONNX_OPSETS
    for name, folder in _TABLES.items():
        path, text = checkout / folder / name, render(name, "model/dtypes.py", **values)
        if path.exists() and path.read_text() == text:
            changes.unchanged += 1
        else:
            write_atomically(path, text.encode())
            changes.written.append(f"{folder}/{name}")
