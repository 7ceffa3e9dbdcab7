"""REG_OP definitions in C++ headers.

GE never compiles a port's type, so real headers hold typos there. Each repair is reported.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...model import ANY_COUNT, UNKNOWN_RANK, Attr, Op, Port, Subgraph, TypeVariable, Value
from ...model.dtypes import NAMED_SETS, expand
from ..diagnostics import Location, excerpt, problem, read_bytes
from ..names import snake_case
from ..targets.ge import ATTR_TYPES
from .cpp_tokens import Token, evaluate, spell, tokenize
from .doxygen import split_comment
from .found import Definition, Found
from .values import GE_CONSTANTS, GE_DTYPES, as_kind, guess_dtypes

_KINDS = {ge: kind for kind, ge in ATTR_TYPES.items()} | {"AscendString": "string"}
_CONSTANTS: dict[str, Value] = {
    "true": True,
    "false": False,
    "Tensor()": "",
    "NamedAttrs()": "",
    "UNKNOWN_RANK": UNKNOWN_RANK,
    "UNKNOWN_SHAPE": (-1,),
    "UNKNOWN_DIM": -1,
    "INT32_MAX": 2**31 - 1,
    "INT_MAX": 2**31 - 1,
    "INT64_MAX": 2**63 - 1,
    "INT64_MIN": -(2**63),
    "__builtin_inff()": math.inf,
    "-__builtin_inff()": -math.inf,
    '__builtin_nanf("")': math.nan,
}
_REGULAR_TYPE = re.compile(r"(ge::)?TensorType(\(\{((ge::)?\w+(, |(?=\})))+\}\)|::\w+\(\))")


class Clause(NamedTuple):
    macro: str
    arguments: list[list[Token]]
    line: int


def _split_arguments(tokens: list[Token], start: int) -> tuple[list[list[Token]], int]:
    """The arguments in the parentheses that open at `start`, and the position after them."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    for position in range(start, len(tokens)):
        token = tokens[position]
        depth += {"(": 1, ")": -1}.get(token.text, 0)
        if depth == 0:
            return arguments, position + 1
        if token.text == "REG_OP":
            break
        if depth == 1 and token.text == ",":
            arguments.append([])
        elif position > start:
            arguments[-1].append(token)
    return [], position


def _rest(arguments: list[list[Token]]) -> list[Token]:
    """Arguments joined again: to a macro, the commas inside braces separate arguments too."""
    return [token for tokens in arguments for token in (Token("mark", ",", 0), *tokens)][1:]


class _OpReader:
    def __init__(self, name: str, file: str, macros: dict[str, list[Token]], found: Found) -> None:
        self.name, self.file, self.macros, self.found = name, file, macros, found
        self.where = Location(file)
        self.ports: dict[str, list[Port]] = {"INPUT": [], "OUTPUT": []}
        self.attrs: list[Attr] = []
        self.graphs: list[Subgraph] = []
        self.types: dict[str, TypeVariable] = {}
        self.symbols: dict[str, Location] = {}

    def repair(self, message: str) -> None:
        self.found.repair(self.name, self.where, message)

    def expanded(self, tokens: list[Token]) -> list[Token]:
        return [part for token in tokens for part in self.macros.get(token.text, (token,))]

    def dtypes(self, owner: str, written: list[Token]) -> tuple[str, ...]:
        tokens = self.expanded(written)
        words = [t.text for t in tokens if t.kind == "word" and t.text not in ("ge", "TensorType")]
        members: list[str] = []
        for word in words:
            exact = GE_DTYPES.get(word) or (word if word in NAMED_SETS else None)
            guess = exact or guess_dtypes(word)
            if not exact:
                verdict = f"read as {guess}" if guess else "left out"
                self.repair(f"'{owner}' has the unknown type {word}, which was {verdict}")
            members += [guess] if guess else []
        if not members:
            raise problem(self.where, f"'{owner}' has no known dtype in {excerpt(spell(written))}")
        result = tuple(members) if len(members) == 1 else expand(members)
        if not _REGULAR_TYPE.fullmatch(spell(tokens)) or (
            len(members) > 1 and result != tuple(members)
        ):
            read = " | ".join(result)
            self.repair(f"the type of '{owner}' is irregular or repeats a dtype; read as {read}")
        return result

    def port(self, macro: str, name: str, written: list[Token]) -> None:
        port = Port(
            name,
            name,
            count=ANY_COUNT if macro.startswith("DYNAMIC") else None,
            optional=macro.startswith("OPTIONAL"),
        )
        if len(written) == 1 and written[0].kind == "string":
            port = replace(port, variable=written[0].text.strip('"'))
            self.symbols.setdefault(port.variable or "", self.where)
        else:
            port = replace(port, dtypes=self.dtypes(name, written))
        self.ports[macro.rpartition("_")[2]].append(port)

    def attr(self, name: str, written_kind: str, default: list[Token] | None) -> None:
        base = re.sub("^(List)+", "", written_kind)
        depth = (len(written_kind) - len(base)) // len("List")
        if base not in _KINDS or depth > (2 if base == "Int" else 1):
            raise problem(self.where, f"attribute '{name}' has the unknown type {written_kind}")
        if base == "AscendString":
            self.repair(f"attribute '{name}' is an AscendString, and became a string")
        kind, value = _KINDS[base], None
        if default is not None:
            tokens = self.expanded(default)
            try:
                value = evaluate(
                    tokens, _CONSTANTS | (GE_DTYPES if kind == "type" else GE_CONSTANTS)
                )
                value = as_kind(value, kind, depth)
            except ValueError as error:
                raise problem(
                    self.where, f"the default of '{name}' is {excerpt(spell(default))}, but {error}"
                ) from None
            if kind != "type" and any(token.text in GE_CONSTANTS for token in tokens):
                self.repair(
                    f"the default of '{name}', {spell(default)}, became GE's number {value}"
                )
        self.attrs.append(Attr(name, name, kind, depth, value, value))

    def datatype(self, name: str, written: list[Token]) -> None:
        if "Promote" in (token.text for token in written):
            sources = tuple(token.text.strip('"') for token in written if token.kind == "string")
            self.types[name] = TypeVariable(name, promotes=sources, ge_named=True)
            return
        if "ListTensorType" in (token.text for token in written):
            self.repair(f"the tensors of '{name}' may differ in dtype, but now share one")
            written = [token for token in written if token.text != "ListTensorType"]
        self.types[name] = TypeVariable(name, self.dtypes(name, written), ge_named=True)

    def add(self, clause: Clause) -> None:
        self.where = Location(self.file, clause.line)
        macro, (first, *others) = clause.macro, clause.arguments
        name = spell(first)
        if macro in ("INPUT", "OPTIONAL_INPUT", "DYNAMIC_INPUT", "OUTPUT", "DYNAMIC_OUTPUT"):
            self.port(macro, name, _rest(others))
        elif (macro == "ATTR" and len(others) > 1) or (
            macro == "REQUIRED_ATTR" and len(others) == 1
        ):
            self.attr(name, spell(others[0]), _rest(others[1:]) if macro == "ATTR" else None)
        elif macro in ("GRAPH", "DYNAMIC_GRAPH"):
            self.graphs.append(Subgraph(name, macro != "GRAPH"))
        elif macro == "DATATYPE":
            self.datatype(name, _rest(others))
        else:
            raise problem(
                self.where, f"cannot read the clause {macro} with {len(others) + 1} argument(s)"
            )

    def finish(self, comment: str) -> Op:
        for symbol, where in self.symbols.items():
            if symbol not in self.types:
                self.where = where
                self.repair(f'no DATATYPE declares "{symbol}"; read as a variable over ALL')
                self.types[symbol] = TypeVariable(symbol, ("ALL",), ge_named=True)
        inputs, outputs = self.ports.values()
        names = {"inputs": [p.name for p in inputs], "outputs": [p.name for p in outputs]}
        doc, docs = split_comment(comment, names | {"attrs": [attr.name for attr in self.attrs]})
        return Op(
            name=self.name,
            snake_name=snake_case(self.name),
            doc=doc,
            kernel=False,
            types=tuple(self.types.values()),
            inputs=tuple(replace(p, doc=docs.get(("inputs", p.name), "")) for p in inputs),
            attrs=tuple(replace(a, doc=docs.get(("attrs", a.name), "")) for a in self.attrs),
            graphs=tuple(self.graphs),
            outputs=tuple(replace(p, doc=docs.get(("outputs", p.name), "")) for p in outputs),
        )


def _code(text: str, macros: dict[str, list[Token]]) -> tuple[list[Token], dict[int, str]]:
    """The live tokens, and the comment before each position. Fills in object-like macros."""
    tokens: list[Token] = []
    comments: dict[int, str] = {}
    dead = 0
    for token in tokenize(text):
        if token.kind == "directive":
            line = token.text.strip().lstrip("#").strip()
            if dead:
                dead += line.startswith("if") - (
                    line.startswith("endif") or (dead == 1 and line.startswith("el"))
                )
            elif re.match(r"if\s+0\s*($|/)", line):
                dead = 1
            elif match := re.match(r"(?s)define\s+(\w+)\s+(\S.*)", line):
                macros[match[1]] = [part for part in tokenize(match[2]) if part.kind != "comment"]
        elif dead:
            continue
        elif token.kind != "comment":
            tokens.append(token)
        elif token.text.startswith("/*") or not comments.get(len(tokens), "").startswith("/*"):
            earlier = comments.get(len(tokens), "") if token.text.startswith("//") else ""
            comments[len(tokens)] = f"{earlier}\n{token.text}".strip()
    return tokens, comments


def _clauses(tokens: list[Token], position: int, file: str) -> Iterator[Clause]:
    while True:
        texts = [token.text for token in tokens[position : position + 3]]
        where = Location(file, tokens[min(position, len(tokens) - 1)].line)
        if len(texts) < 3 or texts[0] != "." or texts[2] != "(":
            raise problem(where, "expected a clause such as .INPUT(...), or .OP_END_FACTORY_REG")
        if texts[1] in ("OP_END_FACTORY_REG", "OP_END"):
            return
        arguments, position = _split_arguments(tokens, position + 2)
        if not arguments:
            raise problem(where, f"the parenthesis of {texts[1]} is never closed")
        yield Clause(texts[1], arguments, where.line)


def read_header(path: Path, found: Found) -> None:
    # Only comments are likely to hold other encodings, and they must not stop a build.
    text = read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise problem(Location(str(path)), "the file is UTF-16 or binary; save it as UTF-8")
    if "\ufffd" in text:
        where = Location(str(path), text.count("\n", 0, text.index("\ufffd")) + 1)
        found.repair("", where, "the text is not UTF-8, so some characters were lost")
    macros: dict[str, list[Token]] = {}
    tokens, comments = _code(text, macros)
    for position, token in enumerate(tokens):
        if token.text != "REG_OP":
            continue
        opening = [part.text for part in tokens[position + 1 : position + 4]]
        where, name = Location(str(path), token.line), opening[1] if len(opening) == 3 else "REG_OP"
        with found.reading(name):
            if opening[::2] != ["(", ")"]:
                raise problem(where, "expected REG_OP(Name)")
            reader = _OpReader(name, str(path), macros, found)
            for clause in _clauses(tokens, position + 4, str(path)):
                reader.add(clause)
            found.definitions.append(Definition(reader.finish(comments.get(position, "")), where))
