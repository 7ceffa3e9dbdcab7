"""Attributes that name a file, which a `reader` turns into the value of another attribute."""

import importlib
import os
import stat
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import _native
from ..errors import InvalidArgumentError, NotFoundError, OpError
from .attributes import check_attr, is_default
from .op import CompiledOp


class FileRead(NamedTuple):
    path: bytes
    # Taken before the file was read. None if it was changing, so that it is read again.
    version: list[int] | None


def _find_reader(op: CompiledOp, function: str, files: list[FileRead]) -> Any:
    place, name = function.split(":")
    try:
        if place.endswith(".py") and op.origin:
            import runpy

            path = os.fsencode(os.path.join(os.path.dirname(op.origin.path), place))
            files.append(FileRead(path, _native.file_version(path)))
            found = runpy.run_path(os.fsdecode(path))[name]
        else:
            found = vars(importlib.import_module(place))[name]
    except (ImportError, OSError, KeyError) as error:
        raise NotFoundError(f"{op.name}: cannot find the reader {function}: {error!r}") from error
    return found


def _read(reader: Callable[..., Any], path: str, attrs: dict[str, Any], label: str) -> Any:
    try:
        mode = os.stat(path).st_mode
        # A named pipe would hang the call.
        if not stat.S_ISREG(mode):
            raise ValueError("is a directory" if stat.S_ISDIR(mode) else "is not a regular file")
        return reader(path, attrs)
    except OpError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"{label} does not exist") from None
    except OSError as error:
        raise InvalidArgumentError(f"{label} cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise InvalidArgumentError(f"{label}: {error}") from None


def read_files(op: CompiledOp, attrs: dict[str, Any]) -> tuple[dict[str, Any], list[FileRead]]:
    """The attributes with the files' contents among them, and every file that they depend on."""
    files: list[FileRead] = []
    for attr in op.declaration.attrs:
        if not attr.reader or not (path := attrs[attr.name]):
            continue
        into = op.declaration.attrs_by_name[attr.reader.into]
        if not is_default(into, attrs[into.name]):
            raise InvalidArgumentError(
                f"{op.name}: exactly one of {into.name} and {attr.name} must be given, but both are"
            )
        if b"\0" in path:
            raise InvalidArgumentError(f"{op.name}: {attr.name} holds a NUL byte")
        reader = _find_reader(op, attr.reader.function, files)
        files.append(FileRead(path, _native.file_version(path)))
        label = f"{op.name}: {attr.name} '{path.decode(errors='backslashreplace')}'"
        contents = _read(reader, os.fsdecode(path), dict(attrs), label)
        attrs = attrs | {into.name: check_attr(op.name, into, contents)}
    return attrs, files
