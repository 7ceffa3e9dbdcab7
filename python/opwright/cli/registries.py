"""Commands that read or write declarations, and need nothing compiled."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import NotFoundError, OpError
from .options import add_command, add_op_choice, add_project, project_of, split_names

if TYPE_CHECKING:
    from ..codegen.model import Registry
    from .options import Commands


def _registry(arguments: argparse.Namespace) -> "Registry":
    from ..codegen.classic import read_prototypes
    from ..codegen.loader import load_registry

    project = project_of(arguments, or_builtin=True)
    return (
        read_prototypes(project.root) if project.kind == "classic" else load_registry(project.path)
    )


def list_ops(arguments: argparse.Namespace) -> None:
    """List the ops of a registry."""
    from ..codegen.targets.layout import printable
    from ..codegen.targets.python import summary

    ops = _registry(arguments).ops
    width = max((len(op.name) for op in ops), default=0)
    for op in ops:
        print(f"{op.name:{width}}  {printable(summary(op))}")


def show(arguments: argparse.Namespace) -> None:
    """Show one op's arguments and rules."""
    from ..codegen.diagnostics import suggest
    from ..codegen.targets import markdown
    from ..codegen.targets.layout import paragraphs

    ops = _registry(arguments).ops
    op = next((op for op in ops if arguments.op in (op.name, op.snake_name)), None)
    if op is None:
        raise NotFoundError(
            f"there is no op named '{arguments.op}'{suggest(arguments.op, (op.name for op in ops))}"
        )
    lines = [
        op.name + " (stateful)" * op.stateful + " (no kernel)" * (not op.kernel),
        "",
        *paragraphs(op.doc, 96),
        "",
    ]
    for role, name, type, doc in markdown.rows(op):
        lines += paragraphs(f"{role:9} {name}: {type}", 96, " " * 14)
        lines += [" " * 12 + line for line in paragraphs(doc, 84) if doc]
    print(
        "\n".join([*lines, "", *(f"{label} {code}" for label, code in markdown.facts(op))]).rstrip()
    )


def import_sources(arguments: argparse.Namespace) -> int:
    """Write a registry from REG_OP headers, a TensorFlow OpList or msopgen's JSON."""
    from ..codegen.importers.sources import import_ops
    from ..codegen.importers.yaml_text import registry_yaml
    from ..codegen.writer import write_atomically

    if arguments.output.exists() and not arguments.force:
        raise OpError(
            f"'{arguments.output}' exists; choose another file, or pass --force to replace it"
        )
    ops, found = import_ops(arguments.sources, split_names(arguments.ops))
    for remark in (*found.repairs, *found.failures):
        print(remark.diagnostic, file=sys.stderr)
    if not ops:
        raise NotFoundError(f"no op could be read from {', '.join(map(str, arguments.sources))}")
    write_atomically(arguments.output, registry_yaml(ops).encode())
    lost = len({remark.op for remark in found.failures})
    counts = f"{len(found.repairs)} remarks, {lost} ops not imported"
    print(f"Wrote {len(ops)} ops to {arguments.output}: {counts}")
    return 1 if lost else 0


def export(arguments: argparse.Namespace) -> None:
    """Write the registry as a binary TensorFlow OpList."""
    from ..codegen.targets.op_list import to_op_list
    from ..codegen.writer import write_atomically

    registry = _registry(arguments)
    skipped: list[str] = []
    write_atomically(arguments.oplist, to_op_list(registry, skipped))
    for note in skipped:
        print(note, file=sys.stderr)
    written = len(registry.ops) - len(skipped)
    print(f"Wrote {written} ops to {arguments.oplist}; {len(skipped)} skipped")


def schema(arguments: argparse.Namespace) -> None:
    """Print the JSON Schema of ops.yaml, for editors."""
    from ..codegen.schema import json_schema

    print(json.dumps(json_schema(), indent=2))


def add_commands(commands: "Commands") -> None:
    add_project(add_command(commands, "list", list_ops), or_builtin=True)

    parser = add_command(commands, "show", show)
    parser.add_argument("op", metavar="OP")
    add_project(parser, or_builtin=True)

    parser = add_command(commands, "import", import_sources)
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="SOURCE",
        help=".h or a folder of them, .json, .pbtxt or .pb",
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("ops.yaml"), metavar="FILE")
    parser.add_argument("--force", action="store_true", help="replace the output file")
    add_op_choice(parser, "--ops", "import only these")

    parser = add_command(commands, "export", export)
    add_project(parser, or_builtin=True)
    parser.add_argument("--oplist", type=Path, required=True, metavar="FILE")

    add_command(commands, "schema", schema)
