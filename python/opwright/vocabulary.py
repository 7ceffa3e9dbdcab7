"""The counts in a vocabulary file, however its author's tools saved it.

The first lines show the file's dialect. NumPy then reads the counts in bulk, and only the lines
that stand out are looked at one by one. If NumPy cannot read the file, all of them are.
"""

import collections
import csv
import itertools
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from .runtime.dtypes import Array

_SEPARATORS = ",\t; "
_LINES_THAT_VOTE = 1000
_MAX_TITLE_LINES = 16
# Best first.
_COUNT_NAMES = (
    *("count", "counts", "cnt", "freq", "frequency", "occurrences", "weight", "n", "tf"),
    *("数量", "词频", "频次", "次数", "频率"),
)
_COUNT_LIKE = re.compile(r"count(?!ry)|freq|occurr|weight")
_OTHER_NAMES = re.compile(r"rank|\b(id|idx|index|len|length|no)\b|排名|序号")
_TOTAL_NAMES = ("", "total", "totals", "grand total", "sum", "all", "合计", "总计")
_DECIMAL = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)", re.I | re.A)
_HEXADECIMAL = re.compile(r"[-+]?0x[0-9a-f]{1,32}(\.[0-9a-f]*)?(p[-+]?\d{1,2})?", re.I | re.A)
# A number in some convention: 1.5, but also 1,5 or 1 200.
_NUMERIC = re.compile(r"(?=.*\d)[\d.'eE+-][\d.,'eE+\-\s]*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
# Halfway between the largest float32 and the next power of two.
_TOO_LARGE = 2.0**128 - 2.0**103


class _Line(NamedTuple):
    number: int
    text: str

    def refusal(self, part: str, cause: str) -> ValueError:
        return ValueError(f"line {self.number}: {_excerpt(part)} {cause}")


def _excerpt(text: str) -> str:
    return f"'{text[:40]}{'...' * (len(text) > 40)}'"


def _number(text: str) -> float | None:
    if _DECIMAL.fullmatch(text):
        return float(text)
    return float.fromhex(text) if _HEXADECIMAL.fullmatch(text) else None


def _fields(text: str, separator: str) -> list[str]:
    """Without the empty columns that spreadsheets add on the right."""
    fields = text.split(None if separator == " " else separator)
    if '"' in text:
        try:
            reader = csv.reader([text], delimiter=separator, strict=True, skipinitialspace=True)
            fields = next(reader)
        except csv.Error:
            # A word may be a quotation mark.
            fields[-1] = fields[-1].strip().removeprefix('"').removesuffix('"')
    while len(fields) > 1 and not fields[-1].strip(",; \t\r\f\v"):
        fields.pop()
    fields = fields or [""]
    return [field.strip() for field in fields[:-1]] + [
        x.rstrip(",; \t").strip() for x in fields[-1:]
    ]


def _lines(data: bytes) -> Iterator[_Line]:
    """Those that are not blank."""
    ending = b"\n" if b"\n" in data else b"\r"
    start = 0
    for number in itertools.count(1):
        if start >= len(data):
            return
        end = data.find(ending, start) % (len(data) + 1)
        text, start = data[start:end].decode(errors="replace").rstrip("\r"), end + 1
        if text.replace('""', "").strip(",; \t\r\f\v"):
            yield _Line(number, text)


def _choose_separator(sample: list[_Line]) -> str:
    """The one after which most lines end in a number. Of two that do equally well, the one that
    takes the longer numbers wins, so that "word;1,5" is refused and not read as 5."""

    def score(separator: str) -> tuple[int, int, int]:
        rows = [row for line in sample if len(row := _fields(line.text, separator)) > 1]
        counts = [row[-1] for row in rows if _NUMERIC.fullmatch(row[-1])]
        with_numbers = sum(any(map(_DECIMAL.fullmatch, row)) for row in rows)
        return len(counts), sum(map(len, counts)), with_numbers

    return max(_SEPARATORS, key=score)


def _spelled_out(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).casefold()


def _count_columns(header: list[str]) -> list[int]:
    """Those whose names say that they hold the counts."""
    names = list(map(_spelled_out, header))
    exact = [names.index(name) for name in _COUNT_NAMES if name in names]
    similar = (i for i, name in enumerate(names) if _COUNT_LIKE.search(name))
    return exact[:1] or [i for i in similar if not _OTHER_NAMES.search(names[i])]


class _Dialect(NamedTuple):
    separator: str
    # The titles and the header.
    skipped: list[_Line]
    # The columns of an ordinary line. A word that holds the separator makes more.
    width: int
    column: int
    # TensorFlow's own format: commas, no header, and the count after the last comma.
    is_tensorflows: bool

    def count_text(self, line: _Line) -> str:
        fields = _fields(line.text, self.separator)
        extra = len(fields) - self.width
        if self.is_tensorflows or (self.column == self.width - 1 and extra < 0):
            if len(fields) == 1 < self.width and _number(fields[0]) is not None:
                self._refuse_lone_number(line)
            return fields[-1]
        if len(fields) <= self.column:
            raise line.refusal(line.text, "has no count")
        at = self.column + max(extra, 0) * (self.column > 0)
        if extra > 0:
            pair = fields[:2] if at == 0 else fields[at - 1 : at + 1]
            if _is_split_number(pair, self.separator):
                raise line.refusal(self.separator.join(pair), _AMBIGUOUS)
            if 0 < self.column < self.width - 1 and _number(fields[self.column]) is not None:
                raise line.refusal(line.text, "has more columns than the header")
        return fields[at]

    def _refuse_lone_number(self, line: _Line) -> None:
        if self.separator in line.text:
            raise line.refusal(line.text, "has a word but no count")
        if not self.is_tensorflows:
            raise line.refusal(
                line.text, "has no word, as the others do; remove it if it is a total"
            )

    def count_in(self, line: _Line) -> float:
        text = self.count_text(line)
        if (count := _number(text)) is None:
            cause = "is not a number; the count must be the last column, or one that a header names"
            raise line.refusal(text, _AMBIGUOUS if _NUMERIC.fullmatch(text) else cause)
        if not 0 <= count < _TOO_LARGE:
            raise line.refusal(
                text, "is not a valid count; it must be finite in float32 and not negative"
            )
        return count


_AMBIGUOUS = (
    "is ambiguous as a count; write it with a decimal point and without grouping, and quote a "
    "word that ends in digits"
)


_NAME_IT = "in a header, name the right column `count`"


def _is_split_number(pair: list[str], separator: str) -> bool:
    """Whether two columns could be one count: 1 200, 1,200 or 1,5."""
    first, second = pair[0], pair[-1]
    if separator == ",":
        return first.isdecimal() and second[:1].isdecimal()
    return separator == " " and bool(re.fullmatch(r"\d{1,3} \d{3}([.,]\d+)?", f"{first} {second}"))


def _is_numbering(column: list[Any]) -> bool:
    return len(column) > 1 and column in ([*range(len(column))], [*range(1, len(column) + 1)])


def _rises(column: list[Any]) -> bool:
    return None not in column and column == sorted(column) and column[0] < column[-1]


def _refuse_doubtful_last_column(header: list[str], body: list[_Line], separator: str) -> None:
    """For a file that does not name its counts."""
    rows = [_fields(line.text, separator) for line in body]
    width = min(map(len, rows))
    if separator == " " and width > 2 and all(_is_split_number(x[-2:], separator) for x in rows):
        raise body[0].refusal(" ".join(rows[0][-2:]), _AMBIGUOUS)
    # From the right, since a word may hold the separator.
    last, *others = ([_number(row[-back]) for row in rows] for back in range(1, width + 1))
    is_other = [bool(_OTHER_NAMES.search(_spelled_out(name))) for name in reversed(header)]
    is_other += [False] * width
    rivals = [
        column
        for column, is_named in zip(others, is_other[1:], strict=False)
        if width > 2 and None not in column and not is_named and not _is_numbering(column)
    ]
    falls = any(_rises(column[::-1]) for column in rivals)
    if is_other[0] or (rivals and (_is_numbering(last) or (falls and _rises(last)))):
        raise body[0].refusal(body[0].text, f"ends in a rank or an id; {_NAME_IT}")
    if rivals and len(header) == width:
        raise body[0].refusal(body[0].text, f"has several numbers; {_NAME_IT}")


def _from_header(sample: list[_Line], rows: list[list[str]], separator: str) -> _Dialect | None:
    """By the last line that names the counts, among those above the first number."""
    numbered = (i for i, row in enumerate(rows) if any(map(_NUMERIC.fullmatch, row)))
    above = rows[: min(next(numbered, 0), _MAX_TITLE_LINES)]
    for index, header in reversed(list(enumerate(above))):
        header = header[header[0] == "#" and len(header) > len(rows[len(above)]) :]
        if len(header) < 2 or not (columns := _count_columns(header)):
            continue
        if len(columns) > 1:
            raise sample[index].refusal(sample[index].text, f"names several counts; {_NAME_IT}")
        (column,) = columns
        # R names every column but the first, which has the row's name.
        body = rows[index + 1 :]
        shift = all(len(row) == len(header) + 1 for row in body) and (
            column < len(header) - 1 or not _is_split_number(body[0][-2:], separator)
        )
        return _Dialect(separator, sample[: index + 1], len(header) + shift, column + shift, False)
    return None


def _find_dialect(sample: list[_Line]) -> _Dialect:
    separator = _choose_separator(sample)
    rows = [_fields(line.text, separator) for line in sample]
    if named := _from_header(sample, rows, separator):
        return named
    header: list[str] = []
    for row in rows[: _MAX_TITLE_LINES + 1]:
        if _number(row[-1]) is not None or (len(row) > 1 and row[-1][:1].isdecimal()):
            break
        header = row
    else:
        start = f"; line {sample[0].number} is {_excerpt(sample[0].text)}" if sample else ""
        raise ValueError(f"it holds no counts, as none of its first lines ends in a number{start}")

    index = rows.index(row)
    widths = [len(row) for row in rows[index:]]
    width = min((width for width in widths if width > 1), default=1)
    if len(header) > 1:
        width = min(width, len(header))
    is_tensorflows = separator == "," and len(header) < 2
    if not is_tensorflows:
        _refuse_doubtful_last_column(header, sample[index:], separator)
    return _Dialect(separator, sample[:index], width, width - 1, is_tensorflows)


def _refuse_dotted_thousands(dialect: _Dialect, lines: list[_Line]) -> None:
    """Where a comma marks decimals, 1.200 is twelve hundred."""
    texts = list(map(dialect.count_text, lines))
    dotted = [text for text in texts if "." in text]
    if not dotted or not all(map(_THOUSANDS.fullmatch, dotted)):
        return
    if dialect.separator == ";" or len(dotted) < len(texts):
        raise lines[texts.index(dotted[0])].refusal(
            dotted[0],
            "is ambiguous as a count; drop the point if it groups thousands, and add a 0 at the "
            "end if it marks decimals",
        )


def _refuse_total(data: bytes, dialect: _Dialect) -> None:
    """For a file whose last count is the sum of the others."""
    (last,) = collections.deque(_lines(data), maxlen=1)
    if any(field.casefold() in _TOTAL_NAMES for field in _fields(last.text, dialect.separator)):
        raise last.refusal(last.text, "is the total of the other lines; remove it")


def _read_each_line(data: bytes, dialect: _Dialect) -> Array:
    def body() -> Iterator[_Line]:
        return itertools.islice(_lines(data), len(dialect.skipped), None)

    counts = np.fromiter(map(dialect.count_in, body()), np.float64)
    if not dialect.is_tensorflows and b"." in data:
        _refuse_dotted_thousands(dialect, list(body()))
    return counts


def _odd_lines(data: bytes, dialect: _Dialect, first: int) -> Iterator[_Line]:
    """From line `first` on, those that are not blank and have an unusual number of columns."""
    kept = dialect.separator.encode() + b"\n"
    marks = data.translate(None, bytes(set(range(256)) - set(kept))) + b"\n"
    widths = np.diff(np.flatnonzero(np.frombuffer(marks, np.uint8) == ord("\n")), prepend=-1)
    odd = np.flatnonzero(widths[: len(widths) - data.endswith(b"\n")] != dialect.width)
    if (odd := odd[odd >= first - 1]).size:
        ends = np.r_[-1, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), len(data)]
        for index in odd.tolist():
            for line in _lines(data[ends[index] + 1 : ends[index + 1]] + b"\n"):
                yield line._replace(number=index + 1)


def _read_in_bulk(path: str, data: bytes, dialect: _Dialect, first: int) -> Array | None:
    """None where the result might differ from that of `_read_each_line`."""
    is_last = dialect.column == dialect.width - 1
    dotted = rb'\.\d{3}["\s;,]*$' if is_last else rb"\.\d{3}\b"
    if b"\n" not in data or (not dialect.is_tensorflows and re.search(dotted, data, re.M)):
        return None
    try:
        with warnings.catch_warnings(action="error"):
            counts: Array = np.loadtxt(
                os.path.abspath(path),
                comments=None,
                delimiter=dialect.separator,
                skiprows=first - 1,
                usecols=dialect.column - dialect.width,
                ndmin=1,
                encoding="latin-1",
            )
    except ValueError, OSError, EOFError, UserWarning:
        return None
    if not (counts.min() >= 0 and counts.max() < _TOO_LARGE):
        return None
    for line in () if dialect.is_tensorflows else _odd_lines(data, dialect, first):
        dialect.count_in(line)
        if not is_last and len(_fields(line.text, dialect.separator)) < dialect.width:
            return None
    return counts


def read_unigrams(path: str, attrs: Mapping[str, Any]) -> Array:
    """The reader of FixedUnigramCandidateSampler's `vocab_file`."""
    with open(path, "rb") as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf")
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0" in data[:2]:
        raise ValueError("it is UTF-16 or UTF-32 text, or binary; save it as UTF-8")
    sample = list(itertools.islice(_lines(data), _LINES_THAT_VOTE))
    dialect = _find_dialect(sample)
    first = sample[len(dialect.skipped)]
    counts = _read_in_bulk(path, data, dialect, first.number)
    if counts is None:
        counts = _read_each_line(data, dialect)
    if not dialect.is_tensorflows and len(counts) > 2 and counts[-1] == counts[:-1].sum():
        _refuse_total(data, dialect)
    return _fit_to_range(counts, attrs, dialect, first)


def _fit_to_range(
    counts: Array, attrs: Mapping[str, Any], dialect: _Dialect, first: _Line
) -> Array:
    """The kernel also checks the number of ids, but cannot say what became of the first lines."""
    reserved, shard, shards = attrs["num_reserved_ids"], attrs["shard"], attrs["num_shards"]
    ids, fewer = (len(range(shard, reserved + n, shards)) for n in (len(counts), len(counts) - 1))
    if ids == attrs["range_max"] or reserved < 0 or shard >= shards:
        return counts
    # pandas numbers the columns that have no name.
    if fewer == attrs["range_max"] and _fields(first.text, dialect.separator) in (
        ["", "0"],
        ["", "0", "1"],
    ):
        return counts[1:]
    line = dialect.skipped[-1] if dialect.skipped else first
    fate = "has no number as its count and was read as a header" if dialect.skipped else None
    raise ValueError(
        f"range_max is {attrs['range_max']}, but there are {ids} ids: the file has {len(counts)} "
        f"weights, num_reserved_ids adds {reserved}, and this is shard {shard} of {shards}. "
        "range_max must count the reserved ids, and only the ids of this shard; "
        f"line {line.number}, {_excerpt(line.text.rstrip(',; '))}, {fate or 'was read as a word'}"
    )
