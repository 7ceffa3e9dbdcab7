"""What the linker's complaints mean for the author of a kernel."""

import re

_UNDEFINED = re.compile(r"undefined .*?opwright::ops::(\w+)::(?:Run|NewState)\b")
_OBJECT = r"CMakeFiles/kernels\.dir(/.+?)\.o:"
# GNU ld names the second object, perhaps on the line before, and then the first.
_TWICE = re.compile(
    rf"{_OBJECT}(?:[^\n]*\n)??[^\n]*multiple definition of .*?opwright::ops::(\w+)::.*?; {_OBJECT}"
)


def explain(output: str) -> list[str]:
    hints = [
        f"{name}.cc must define Run, and then name OPWRIGHT_DEFINE_{name.upper()}"
        for name in _UNDEFINED.findall(output)
    ]
    hints += [
        f"the kernel {name} is defined in both {first} and {second}; remove one"
        for second, name, first in _TWICE.findall(output)
    ]
    return list(dict.fromkeys(hints))
