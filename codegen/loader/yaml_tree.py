"""YAML as a tree that keeps positions, reads every scalar as text, and refuses repeated keys."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import yaml

from ..diagnostics import Location, Problems, excerpt, problem, suggest
from ..names import IDENTIFIER

MAX_DEPTH = 32
# Counted with aliases expanded, which is what the later stages pay for.
MAX_NODES = 1_000_000
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"


@dataclass(slots=True)
class Node:
    value: str | list[Node] | dict[str, Node]
    where: Location
    quoted: bool = False
    # Where the key is, for the value of a mapping.
    key_at: Location | None = None
    size: int = 1
    # The lines of the file that a scalar is written on.
    lines: Sequence[str] = ()

    @property
    def key(self) -> Location:
        return self.key_at or self.where

    def locate(self, offset: int) -> Location:
        """Where a character of a scalar is written, however that is quoted, escaped or folded."""
        line, column = 0, self.where.column - 1
        if not self.lines:
            return self.where
        if self.lines[0][column : column + 1] in (">", "|"):
            line, column = 1, 0
        found = self.where
        for character in "".join(str(self.value)[: offset + 1].split()):
            while line < len(self.lines) and (at := self.lines[line].find(character, column)) < 0:
                line, column = line + 1, 0
            if line == len(self.lines):
                break
            column = at + 1
            found = self.where._replace(line=self.where.line + line, column=column)
        return found

    def _refuse(self, what: str, expected: str) -> Exception:
        found = {list: "a list", dict: "a mapping"}.get(type(self.value)) or (
            excerpt(str(self.value)) if self.value else "empty"
        )
        return problem(self.where, f"{what} must be {expected}, but is {found}")

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self._refuse(what, "text (quote it if it starts with a bracket or has a colon)")
        return self.value

    def flag(self, what: str) -> bool:
        if self.value not in ("true", "false", "True", "False"):
            raise self._refuse(what, "true or false")
        return self.value in ("true", "True")

    def identifier(self, what: str) -> str:
        return identifier(self.text(what), self.where, what)

    def items(self, what: str) -> list[Node]:
        if not isinstance(self.value, list):
            raise self._refuse(what, "a list such as [a, b]")
        return self.value

    def entries(self, what: str) -> dict[str, Node]:
        if self.value == "" and not self.quoted:
            return {}
        if not isinstance(self.value, dict):
            raise self._refuse(what, "a mapping of `name: value` lines")
        return self.value

    def fields(self, what: str, known: Collection[str], problems: Problems) -> dict[str, Node]:
        """The entries, of which any but the known ones are problems."""
        entries = self.entries(what)
        for key in entries.keys() - known:
            problems.add(
                entries[key].key, f"unknown key {excerpt(key)} in {what}{suggest(key, known)}"
            )
        return entries


def identifier(text: str, where: Location, what: str) -> str:
    if not IDENTIFIER.fullmatch(text) or text == "_" or text.startswith("__"):
        raise problem(
            where,
            f"{excerpt(text)} cannot be {what}: use up to 128 ASCII letters, digits and "
            "underscores, and start with neither a digit nor two underscores",
        )
    return text


class _Composer:
    def __init__(self, text: str, file: str, problems: Problems, inside: Location | None) -> None:
        self.events = yaml.parse(text, Loader=yaml.CSafeLoader)
        self.file, self.problems, self.inside = file, problems, inside
        self.lines = [] if inside else text.split("\n")
        self.anchors: dict[str, Node] = {}

    def locate(self, line: int, column: int) -> Location:
        return self.inside or Location(self.file, line + 1, column + 1)

    def document(self) -> Node:
        root = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0)
                if root is not None and node.value != "":
                    raise problem(node.where, "a second YAML document; remove the `---` before it")
                root = root or node
        return root or Node("", self.locate(0, 0))

    def node(self, event: yaml.NodeEvent, depth: int) -> Node:
        mark = event.start_mark
        assert mark is not None
        where = self.locate(mark.line, mark.column)
        if isinstance(event, yaml.ScalarEvent):
            assert event.end_mark is not None
            lines = self.lines[mark.line : event.end_mark.line + 1]
            size = 1 + len(event.value) // 64
            node = Node(event.value, where, bool(event.style), size=size, lines=lines)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise problem(where, f"no anchor &{event.anchor} is defined before this alias")
            target = self.anchors[event.anchor]
            return replace(target, key_at=None)
        elif depth == MAX_DEPTH:
            raise problem(where, _TOO_DEEP)
        else:
            node = self.collection(isinstance(event, yaml.MappingStartEvent), where, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def collection(self, is_mapping: bool, where: Location, depth: int) -> Node:
        children: list[Node] = []
        size = 1
        for event in self.events:
            if not isinstance(event, yaml.NodeEvent):
                break
            children.append(self.node(event, depth + 1))
            size += children[-1].size
            if size > MAX_NODES:
                raise problem(where, f"more than {MAX_NODES} values with aliases expanded")
        return Node(self.pair_up(children) if is_mapping else children, where, size=size)

    def pair_up(self, children: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        own: dict[str, Location] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.text("a key")
            if name in own:
                self.problems.add(
                    key.where,
                    f"{excerpt(name)} repeats the key on line {own[name].line}; remove one",
                )
                continue
            own[name] = value.key_at = key.where
            if name != "<<" or key.quoted:
                entries[name] = value
                continue
            for merged in value.value if isinstance(value.value, list) else [value]:
                for other, entry in merged.entries("what `<<` merges").items():
                    entries.setdefault(other, entry)
        return entries


def parse_yaml(text: str, file: str, problems: Problems, inside: Location | None = None) -> Node:
    """`inside` is the place of the scalar that `text` was cut from, if it was."""
    composer = _Composer(text, file, problems, inside)
    try:
        return composer.document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        if "nesting depth" in (error.problem or ""):
            raise problem(composer.locate(line, column), _TOO_DEEP) from None
        lines = text.split("\n")
        if "\t" in "".join(lines[line : line + 1]):
            fix = "indent with spaces, not tabs"
        elif "\xa0" in "".join(lines[max(line - 1, 0) : line + 1]):
            fix = "replace the no-break space on or just above this line with a plain one"
        else:
            fix = "check the indentation, and quote text that has `: `, or brackets inside { }"
        message = " ".join(filter(None, (error.problem, error.context)))
        raise problem(composer.locate(line, column), f"invalid YAML: {message}; {fix}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n")
        message = f"invalid YAML: {error.reason}; save the file as plain UTF-8 text"
        raise problem(composer.locate(line, 0), message) from None
