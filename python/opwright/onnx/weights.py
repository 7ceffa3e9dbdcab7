"""The files in which a model keeps tensors, which must lie beside it."""

import shutil
from pathlib import Path
from typing import Any

from ..codegen.onnx_files import onnx, tensors_in
from ..errors import InvalidArgumentError, NotFoundError


def _file_of(tensor: Any, folder: Path) -> Path:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location, subject = Path(entries.get("location", "")), f"the weights of {tensor.name!r}"
    if location.is_absolute() or ".." in location.parts:
        raise InvalidArgumentError(f"{subject} are in '{location}', outside the model's folder")
    if not (file := folder / location).is_file():
        raise NotFoundError(f"{subject} are in '{file}', which does not exist")
    extent = [entries.get(key, "0") for key in ("offset", "length")]
    if not all(map(str.isdecimal, extent)) or sum(map(int, extent)) > file.stat().st_size:
        raise InvalidArgumentError(f"{subject} lie past the end of '{file}', which is cut short")
    return file


def take_along(model: Any, source: Path, target: Path) -> None:
    """For a model that was read from `source` and is to be written to `target`."""
    external = (x for x in tensors_in(model) if x.data_location == onnx.TensorProto.EXTERNAL)
    files = [(tensor, _file_of(tensor, source.parent)) for tensor in external]
    if target.parent.resolve() == source.parent.resolve():
        return
    copies = {
        file: target.with_name(f"{target.name}{f'.{index}' * bool(index)}.data")
        for index, file in enumerate(dict.fromkeys(file for _, file in files))
    }
    for file, copy in copies.items():
        if copy.exists() and not target.exists():
            raise FileExistsError(f"'{copy}' is where the weights of '{file}' must go; remove it")
    for file, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for tensor, file in files:
        for entry in (entry for entry in tensor.external_data if entry.key == "location"):
            entry.value = copies[file].name
