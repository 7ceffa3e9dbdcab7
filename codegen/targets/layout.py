"""Line breaking, so that generated code reads as if it had been formatted."""

import textwrap
from collections.abc import Iterable

WIDTH = 100


def printable(text: str) -> str:
    """Control characters could end a comment or hide code."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def paragraphs(text: str, width: int, indent: str = "") -> list[str]:
    """The author's lines, with the long ones wrapped."""
    lines: list[str] = []
    for line in text.split("\n"):
        clean = printable(line).rstrip()
        if len(clean) <= width:
            lines.append(clean)
        else:
            lines += textwrap.wrap(
                clean,
                width,
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
    return lines


def packed(opening: str, items: Iterable[str], closing: str, indent: int = 2) -> str:
    """C++ style: as many items to a line as fit. The first line is not indented."""
    items = list(items)
    whole = f"{opening}{', '.join(items)}{closing}"
    if indent + len(whole) <= WIDTH or not items:
        return whole
    pieces = [f"{item}," for item in items[:-1]] + [items[-1] + closing]
    margin = indent + len(opening)
    lines = [" " * indent + opening]
    if margin + max(map(len, pieces)) > WIDTH:
        margin = indent + 4
        lines.append(" " * margin)
    lines[-1] += pieces[0]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += " " + piece
        else:
            lines.append(" " * margin + piece)
    return "\n".join(lines)[indent:]


def stacked(opening: str, items: Iterable[str], closing: str, indent: int = 0) -> str:
    """Python style: one line, or one item to a line. The first line is not indented."""
    items = list(items)
    whole = f"{opening}{', '.join(items)}{closing}"
    # One column is left for a comma.
    if indent + len(whole) < WIDTH and "\n" not in whole:
        return whole
    margin = " " * indent
    return "".join([opening, "\n", *(f"{margin}    {item},\n" for item in items), margin, closing])
