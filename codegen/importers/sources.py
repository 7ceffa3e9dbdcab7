"""Reads any mix of sources into one consistent list of ops."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ...folders import files_under
from ...model import Op
from ..diagnostics import Location, Problems, SourceError, problem, suggest
from ..loader import read_declaration
from ..names import parameter_name
from ..yaml_text import op_yaml, without_docs
from .found import Definition, Found
from .msopgen import read_msopgen
from .reg_op import read_header

HEADER_SUFFIXES = (".h", ".hh", ".hpp")
_TEXT_SUFFIXES = (".pbtxt", ".txt", ".textproto", ".txtpb", ".prototxt")


def _read_source(path: Path, found: Found) -> None:
    suffix = path.suffix.lower()
    if path.is_dir():
        for header in files_under(path):
            if header.suffix in HEADER_SUFFIXES:
                read_header(header, found)
    elif suffix in (*HEADER_SUFFIXES, ".cc", ".cpp"):
        read_header(path, found)
    elif suffix == ".json":
        read_msopgen(path, found)
    elif not path.exists():
        raise problem(Location(str(path)), "no such file or folder")
    elif suffix == ".onnx":
        from .onnx_model import read_custom_nodes

        read_custom_nodes(path, found)
    else:
        from .op_list import read_op_list

        read_op_list(path, found, is_text=suffix in _TEXT_SUFFIXES)


def _separate_names(definition: Definition, found: Found) -> Op:
    """GE lets an attribute share its name with an input or a type, but a Python function cannot."""
    op = definition.op
    taken = {
        parameter_name(item) for item in (*(p.name for p in op.inputs), *(v.name for v in op.types))
    }
    attrs = list(op.attrs)
    for index, attr in enumerate(attrs):
        if parameter_name(attr.name) in taken:
            attrs[index] = replace(attr, name=f"{attr.name}_attr")
            message = (
                f"attribute '{attr.name}' has the name of an input or type, and is "
                f"'{attr.name}_attr' in Python"
            )
            found.repair(op.name, definition.where, message)
    return replace(op, attrs=tuple(attrs))


def _check(op: Op, where: Location) -> None:
    """The op must load from its YAML as just what it is."""
    for section in (op.inputs, op.attrs, op.outputs, op.graphs):
        names = [item.name for item in section]
        if len(set(names)) < len(names):
            raise problem(where, f"'{max(names, key=names.count)}' is declared twice")
    try:
        loaded = read_declaration(op_yaml(op), where, op.source)
    except SourceError as error:
        raise problem(where, error.problems[0].message) from None
    # As text, because NaN differs from itself.
    if repr(loaded) != repr(op):
        raise problem(where, "the registry language cannot state it exactly")


def _distinct(found: Found, problems: Problems) -> list[Definition]:
    first: dict[str, Definition] = {}
    for definition in found.definitions:
        op, where = definition
        earlier = first.setdefault(op.name, definition)
        if earlier is definition:
            continue
        both = [op_yaml(without_docs(each.op)) for each in (earlier, definition)]
        if both[0] == both[1]:
            found.repair(
                op.name, where, f"repeats the definition at {earlier.where}, which was kept"
            )
        else:
            problems.add(
                where,
                f"{op.name} has conflicting definitions; import only one of them.\n"
                f"At {earlier.where}:\n{both[0]}At {where}:\n{both[1]}",
            )
    return list(first.values())


def import_ops(sources: Iterable[Path], only: Collection[str] = ()) -> tuple[list[Op], Found]:
    """Raises SourceError for an unreadable file or conflicting duplicates."""
    found, problems, paths = Found(), Problems(), list(sources)
    for path in paths:
        with problems.collecting():
            _read_source(path, found)
    problems.raise_if_any()
    seen = [definition.op.name for definition in found.definitions] + [r.op for r in found.failures]
    for name in sorted(set(only) - set(seen)):
        problems.add(Location(str(paths[0])), f"no op is named '{name}'{suggest(name, seen)}")
    if only:
        found.definitions = [each for each in found.definitions if each.op.name in only]
        found.repairs = [remark for remark in found.repairs if remark.op in (*only, "")]
        found.failures = [remark for remark in found.failures if remark.op in only]
    definitions = _distinct(found, problems)
    problems.raise_if_any()

    ops: dict[str, Op] = {}
    for definition in definitions:
        op = _separate_names(definition, found)
        while op.snake_name in ops:
            other, renamed = ops[op.snake_name].name, f"{op.snake_name}_2"
            message = f"{other} has the same function name, so this is '{renamed}'"
            found.repair(op.name, definition.where, message)
            op = replace(op, snake_name=renamed)
        with found.reading(op.name):
            _check(op, definition.where)
            ops[op.snake_name] = op
    return list(ops.values()), found
