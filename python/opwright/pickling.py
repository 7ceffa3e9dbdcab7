"""Op objects in pickles. Stored pickles name `restore`, so it must never move."""

from collections.abc import Mapping
from typing import Any

from .errors import InvalidArgumentError, NotFoundError

# Covers these arguments, and the bytes that the built-in ops' states write.
FORMAT_VERSION = 1


def restore(
    version: int, project: str | None, op_name: str, attrs: Mapping[str, Any], state: bytes | None
) -> object:
    """`project` is None for a built-in op."""
    from .runtime.library import library_of
    from .runtime.op_object import OpObject

    if version != FORMAT_VERSION:
        raise InvalidArgumentError(
            f"this {op_name} was pickled in format {version!r}, but this opwright reads format "
            f"{FORMAT_VERSION}; upgrade opwright"
        )
    try:
        library = library_of(project)
    except NotFoundError as error:
        raise NotFoundError(
            f"this pickle needs the project that defines {op_name}, but {error}"
        ) from None
    op = library.find(op_name)
    restored: OpObject[Any] = object.__new__(library.object_type(op))
    restored._bind_by_name(op, attrs, state)
    return restored
