"""Kernels that a project defines twice, or not at all, in the words of their author."""

import json
import re
import subprocess
from pathlib import Path

_UNDEFINED = re.compile(r"undefined .*?opwright::ops::(\w+)::(?:Run|NewState)\b")
# A line of nm's for opwright::ops::<op>::Run, of which a template's may be weak.
_RUN = re.compile(r"^(.+\.o):\w+ [TW] _ZN8opwright3ops\d+(\w+?)3Run[IE]", re.MULTILINE)


def missing(linker_output: str) -> list[str]:
    return [
        f"{name}.cc must define Run, and then name OPWRIGHT_DEFINE_{name.upper()}"
        for name in dict.fromkeys(_UNDEFINED.findall(linker_output))
    ]


def repeated(folder: Path) -> list[str]:
    """From the objects in a build folder. Of two templates, the linker would silently take one."""
    steps = json.loads((folder / "compile_commands.json").read_text(errors="replace"))
    sources = {step["output"]: step["file"] for step in steps if "/Unity/" not in step["output"]}
    made = [name for name in sources if (folder / name).exists()]
    listing = subprocess.run(
        ["nm", "--print-file-name", "--defined-only", "--", *made],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
    )
    definers: dict[str, set[str]] = {}
    for name, op in _RUN.findall(listing.stdout):
        definers.setdefault(op, set()).add(sources[name])
    return [
        f"the kernel {op} is defined in both {' and '.join(sorted(files))}; remove one"
        for op, files in definers.items()
        if len(files) > 1
    ]
