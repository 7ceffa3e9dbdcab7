"""What the linker's complaints mean for the author of a kernel."""

import json
import re
from pathlib import Path

_UNDEFINED = re.compile(r"undefined .*?opwright::ops::(\w+)::(?:Run|NewState)\b")
_OBJECT = r"(CMakeFiles/kernels\.dir/.+?\.o):"
# GNU ld names the second object, perhaps on the line before, and then the first.
_TWICE = re.compile(
    rf"{_OBJECT}(?:[^\n]*\n)??[^\n]*multiple definition of .*?opwright::ops::(\w+)::.*?; {_OBJECT}"
)


def _source_of(made: str, folder: Path) -> str:
    """CMake changes a path's spaces, and shortens a long one, to name its object."""
    steps = json.loads((folder / "compile_commands.json").read_text(errors="replace"))
    return next((step["file"] for step in steps if made in step["command"]), made)


def explain(output: str, folder: Path) -> list[str]:
    """For Ninja's output in this build folder."""
    hints = [
        f"{name}.cc must define Run, and then name OPWRIGHT_DEFINE_{name.upper()}"
        for name in _UNDEFINED.findall(output)
    ]
    hints += [
        f"the kernel {name} is defined in both {_source_of(first, folder)} and "
        f"{_source_of(second, folder)}; remove one"
        for second, name, first in _TWICE.findall(output)
    ]
    return list(dict.fromkeys(hints))
