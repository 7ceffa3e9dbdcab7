"""Attributes that name a file, which a `reader` turns into the value of another attribute."""

import importlib
import os
import stat
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from ..errors import InvalidArgumentError, NotFoundError, OpError
from ..model import Attr
from .attributes import check_attr, is_default
from .op import CompiledOp


class FileRead(NamedTuple):
    path: bytes
    # Taken before the file was read. None if it was changing, so that it is read again.
    version: list[int] | None


class _Watched(Mapping[str, Any]):
    """The attributes, noting those that a reader asks for."""

    def __init__(self, attrs: Mapping[str, Any]) -> None:
        self._attrs = attrs
        self.asked: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self.asked.setdefault(name, self._attrs[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._attrs)

    def __len__(self) -> int:
        return len(self._attrs)


class _Reading(NamedTuple):
    attr: Attr
    files: list[FileRead]
    asked: dict[str, Any]
    contents: Any


# So that a call which differs only in what the reader ignores, such as a seed, reads nothing.
_recent: deque[_Reading] = deque(maxlen=2)


def _equal(a: Any, b: Any) -> bool:
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else type(a) is type(b) and a == b


def _own_source(op: CompiledOp, function: str) -> str | None:
    """The reader's file, if it is one of the project's."""
    place = function.split(":")[0]
    if not place.endswith(".py") or not op.origin:
        return None
    return os.path.join(os.path.dirname(op.origin.path), place)


def _find_reader(op: CompiledOp, function: str) -> Any:
    place, name = function.split(":")
    try:
        if source := _own_source(op, function):
            import runpy

            found = runpy.run_path(source)[name]
        else:
            found = vars(importlib.import_module(place))[name]
    except (ImportError, OSError, KeyError) as error:
        raise NotFoundError(f"{op.name}: cannot find the reader {function}: {error!r}") from error
    return found


def _read(reader: Callable[..., Any], path: str, attrs: _Watched, label: str) -> Any:
    try:
        mode = os.stat(path).st_mode
        # A named pipe would hang the call.
        if not stat.S_ISREG(mode):
            raise ValueError("is a directory" if stat.S_ISDIR(mode) else "is not a regular file")
        return reader(path, attrs)
    except OpError:
        raise
    except FileNotFoundError, NotADirectoryError:
        raise NotFoundError(f"{label} does not exist") from None
    except OSError as error:
        raise InvalidArgumentError(f"{label} cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise InvalidArgumentError(f"{label}: {error}") from None


def _reading(op: CompiledOp, attr: Attr, into: Attr, attrs: dict[str, Any]) -> _Reading:
    assert attr.reader
    path, source = attrs[attr.name], _own_source(op, attr.reader.function)
    paths = [path, *map(os.fsencode, filter(None, [source]))]
    files = [FileRead(each, _native.file_version(each)) for each in paths]
    for old in list(_recent) if all(file.version for file in files) else ():
        is_same = old.attr is attr and old.files == files
        if is_same and all(_equal(attrs[name], x) for name, x in old.asked.items()):
            return old
    reader, watched = _find_reader(op, attr.reader.function), _Watched(attrs)
    label = f"{op.name}: {attr.name} '{path.decode(errors='backslashreplace')}'"
    contents = check_attr(op.name, into, _read(reader, os.fsdecode(path), watched, label))
    _recent.append(reading := _Reading(attr, files, watched.asked, contents))
    return reading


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
        reading = _reading(op, attr, into, attrs)
        files += reading.files
        attrs = attrs | {into.name: reading.contents}
    return attrs, files
