"""The text of one expression or pattern, and where each part of it stands in its file."""

import ast
import warnings
from collections.abc import Callable

from ..diagnostics import Location, SourceError, excerpt, problem

MAX_LENGTH = 1000
INT64 = range(-(2**63), 2**63)


class Source:
    def __init__(
        self, text: str, locate: Callable[[int], Location], before: str = "", after: str = ""
    ) -> None:
        """`locate` takes an offset in `text`. `before` and `after` make an expression of it."""
        self.shown = " ".join(text.splitlines()).strip()
        self._locate, self._text = locate, before + self.shown + after
        self._shift = len(text) - len(text.lstrip()) - len(before)
        if len(self.shown) > MAX_LENGTH:
            raise problem(locate(0), f"the expression is longer than {MAX_LENGTH} characters")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.tree = ast.parse(self._text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is too complex")
            where = self._at((getattr(error, "offset", 0) or 1) - 1)
            raise problem(where, f"cannot read {excerpt(self.shown)}: {cause}") from None

    def _at(self, offset: int) -> Location:
        return self._locate(max(offset + self._shift, 0))

    def text_of(self, node: ast.expr) -> str:
        return self._text.encode()[node.col_offset : node.end_col_offset].decode()

    def refuse(self, node: ast.expr, message: str) -> SourceError:
        return problem(self._at(len(self._text.encode()[: node.col_offset].decode())), message)
