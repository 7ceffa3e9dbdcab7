"""A registry's files."""

import hashlib
import keyword
import os
from pathlib import Path

from ...model import DEFAULT_NAME, SCHEMA_VERSION, Op, Registry, gradients
from ..diagnostics import Location, Problems, decode, problem, read_bytes, suggest
from .attributes import read_int
from .op import read_op
from .yaml_tree import Node, parse_yaml

KEYS = ("schema", "name", "include", "shared", "ops")
MAX_INCLUDE_DEPTH = 16
MAX_OPS = 10_000


def registry_file(project: Path) -> Path:
    """A project is named by its folder, or by the file itself."""
    return project / "ops.yaml" if project.is_dir() else project


class _Loader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.problems = Problems()
        self.name = DEFAULT_NAME
        self.ops: list[Op] = []
        self.files: dict[Path, str] = {}
        self.digests: dict[str, str] = {}
        self.declared: dict[str, Location] = {}
        self.snake_names: dict[str, str] = {}
        self.gradients: dict[str, Location] = {}

    def read_file(self, path: Path, named_at: Location | None, depth: int) -> None:
        content = read_bytes(path, named_at)
        text = decode(path, content)
        source = self.files[path.resolve()] = Path(os.path.relpath(path, self.root)).as_posix()
        self.digests[source] = hashlib.sha256(content).hexdigest()
        document = parse_yaml(text, str(path), self.problems)
        fields = document.fields("a registry", KEYS, self.problems)
        if "schema" in fields:
            if (version := read_int(fields["schema"], "`schema`")) != SCHEMA_VERSION:
                message = (
                    f"schema {version} is unknown: this opwright reads schema {SCHEMA_VERSION}"
                )
                raise problem(
                    fields["schema"].where, message + "; upgrade it, or correct the number"
                )
        elif depth == 0:
            self.problems.add(
                document.where, f"the registry must start with `schema: {SCHEMA_VERSION}`"
            )
        if "name" in fields:
            with self.problems.collecting():
                self.read_name(fields["name"], depth)
        with self.problems.collecting():
            for item in fields["include"].items("`include`") if "include" in fields else ():
                with self.problems.collecting():
                    self.include(item, path.parent, depth)
        for name, node in fields["ops"].entries("`ops`").items() if "ops" in fields else ():
            if len(self.declared) == MAX_OPS:
                raise problem(node.key, f"more than {MAX_OPS} ops, which is the limit")
            with self.problems.collecting():
                self.add_op(name, node, source)

    def read_name(self, node: Node, depth: int) -> None:
        if depth > 0:
            raise problem(node.key, "only the top file names the project; remove this line")
        self.name = node.identifier("the project's name")
        if keyword.iskeyword(self.name):
            raise problem(node.where, f"'{self.name}' is a Python keyword; choose another name")

    def include(self, node: Node, folder: Path, depth: int) -> None:
        name = node.text("an included file")
        if not name.isprintable():
            raise problem(node.where, "a file name must be printable")
        path = folder / name
        resolved = Path(os.path.realpath(path))
        if not resolved.is_relative_to(self.root.resolve()):
            raise problem(node.where, f"'{name}' is outside the project; move it inside")
        if resolved in self.files:
            raise problem(node.where, f"'{name}' is already included; remove this line")
        if depth == MAX_INCLUDE_DEPTH:
            raise problem(
                node.where, f"includes nest more than {MAX_INCLUDE_DEPTH} deep, the limit"
            )
        self.read_file(path, node.where, depth + 1)

    def add_op(self, name: str, node: Node, source: str) -> None:
        if name in self.declared:
            raise problem(
                node.key, f"op '{name}' is already declared at {self.declared[name]}; rename one"
            )
        self.declared[name] = node.key
        op = read_op(name, node, source, self.problems)
        if op is None:
            return
        if op.snake_name != op.snake_name.lower():
            raise problem(
                node.key, f"`snake_name` must be in lower case: '{op.snake_name.lower()}'"
            )
        other = self.snake_names.setdefault(op.snake_name, name)
        if other != name:
            message = f"ops '{name}' and '{other}' would both be called '{op.snake_name}'"
            raise problem(node.key, f"{message}; give one another `snake_name`")
        self.ops.append(op)
        if op.gradient:
            self.gradients[name] = node.entries("an op")["gradient"].where

    def check_gradients(self) -> None:
        ops = {op.name: op for op in self.ops}
        for name, where in self.gradients.items():
            other = ops[name].gradient or ""
            if other not in self.declared:
                self.problems.add(where, f"no op is named '{other}'{suggest(other, self.declared)}")
            for fault in gradients.faults(ops[name], ops[other]) if other in ops else ():
                self.problems.add(where, f"{other} cannot be the gradient of {name}: {fault}")


def read_declaration(text: str, where: Location | None = None, source: str = "ops.yaml") -> Op:
    """One entry of `ops`, such as `yaml_text.op_yaml` writes. Raises SourceError."""
    problems, op = Problems(), None
    with problems.collecting():
        document = parse_yaml(text, where.file if where else source, problems, where)
        ((name, node),) = document.entries("").items()
        op = read_op(name, node, source, problems)
    problems.raise_if_any()
    assert op
    return op


def load_registry(project: Path) -> Registry:
    """Raises SourceError with every problem that it finds."""
    path = registry_file(project)
    loader = _Loader(path.parent)
    with loader.problems.collecting():
        loader.read_file(path, None, 0)
        loader.check_gradients()
    loader.problems.raise_if_any()
    return Registry(loader.name, tuple(loader.ops), loader.digests)
