"""Jinja, set up so that a template can only loop and print."""

from functools import cache
from pathlib import Path

import jinja2

from .writer import MARKER


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render(template: str, source: str, **values: object) -> str:
    """`source` is the file that the result says it comes from."""
    shown = "".join(c if c.isalnum() or c in "/._ " else "_" for c in source.replace("-", "_"))
    notice = f"{MARKER} from {shown}. Edits will be lost."
    return _environment().get_template(f"{template}.j2").render(notice=notice, **values)
