"""Ordinary kernels, and the mistakes that people make in them. All are model-written.

A module holds one op: its `DECLARATION`, a right `KERNEL` with its `INCLUDES`, and a NumPy
`reference`. Each of its `BUGS` is a mistake in words, and the text that it replaces in the kernel,
old and new. So the right kernel is every bug's mended twin.

Those in `unseen` were written without sight of the case generator.
"""

import importlib
import textwrap
from pathlib import Path

from opwright.codegen.names import snake_case

from opwright.testing import OpSpec

MODULES = {
    path.stem.title().replace("_", ""): importlib.import_module(
        f"{__name__}.{path.parent.name}.{path.stem}"
    )
    for path in sorted(Path(__file__).parent.glob("*/*.py"))
}
BUGS = {name: module for module in MODULES.values() for name in module.BUGS}
SPECS = {name: OpSpec(reference=module.reference) for name, module in (MODULES | BUGS).items()}


def _kernel(name, module):
    code, snake = module.KERNEL, snake_case(name)
    if name in module.BUGS:
        _, old, new = module.BUGS[name]
        assert code.count(old) == 1, name
        code = code.replace(old, new)
    includes = "".join(
        f"#include {each}\n" for each in (f'"generated/{snake}.h"', *module.INCLUDES)
    )
    return (
        f"{includes}namespace opwright::ops::{snake} {{{code}OPWRIGHT_DEFINE_{snake.upper()}\n}}\n"
    )


def project_files():
    ops = MODULES | BUGS
    registry = "".join(f"  {name}:{textwrap.indent(ops[name].DECLARATION, '    ')}" for name in ops)
    kernels = {f"aicpu_kernels/{snake_case(name)}.cc": _kernel(name, ops[name]) for name in ops}
    return {"ops.yaml": f"schema: 1\nname: corpus\nops:\n{registry}"} | kernels
