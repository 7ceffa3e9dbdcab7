"""Problems in a user's files, located and collected so that all are reported at once."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 64 << 20


class Location(NamedTuple):
    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    where: Location
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


class SourceError(Exception):
    """One or more problems that stop the work."""

    def __init__(self, *problems: Diagnostic) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def problem(where: Location, message: str) -> SourceError:
    return SourceError(Diagnostic(where, message))


class Problems:
    def __init__(self) -> None:
        self.found: list[Diagnostic] = []

    def add(self, where: Location, message: str) -> None:
        self.found.append(Diagnostic(where, message))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Records a SourceError from the block, and goes on after it."""
        try:
            yield
        except SourceError as error:
            self.found.extend(error.problems)

    def raise_if_any(self) -> None:
        if self.found:
            # A YAML anchor that several ops use would repeat its problems.
            raise SourceError(*sorted(set(self.found)))


def suggest(word: str, choices: Iterable[str]) -> str:
    """The likely fix for an unknown word, to append to a message."""
    options = list(choices)
    if close := difflib.get_close_matches(word, options, n=1):
        return f" (did you mean '{close[0]}'?)"
    return f" (expected one of: {', '.join(options)})" if 0 < len(options) <= 24 else ""


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def read_bytes(path: Path, named_at: Location | None = None) -> bytes:
    where = named_at or Location(str(path))
    try:
        if path.exists() and not path.is_file():
            raise problem(where, f"'{path}' is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise problem(where, f"'{path}' is larger than {MAX_FILE_BYTES >> 20} MiB; split it")
        return path.read_bytes()
    except OSError as error:
        raise problem(where, f"cannot read '{path}': {error.strerror}") from None


def read_text(path: Path, named_at: Location | None = None) -> str:
    return decode(path, read_bytes(path, named_at))


def decode(path: Path, content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        where = Location(str(path), content.count(b"\n", 0, error.start) + 1)
        raise problem(where, "the text is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
