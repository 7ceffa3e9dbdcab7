"""Every kind of mistake in a registry gets its place, its cause and a likely fix."""

import re
import textwrap

import pytest
from opwright.codegen.diagnostics import SourceError
from opwright.codegen.loader import load_registry

from helpers import cli, write

X = "inputs:\n  x: float32[n]\n"

# The body of an op, which starts on line 4 at column 5, and what must be said of it.
OPS = [
    ("input:\n  x: float32[n]", "4:5: unknown key 'input' in op 'A' (did you mean 'inputs'?)"),
    ("doc: a\ndoc: b", "5:5: 'doc' repeats the key on line 4"),
    ("doc: [a]", "4:10: `doc` must be text"),
    ("stateful: maybe", "4:15: `stateful` must be true or false"),
    ("builtin: same", "4:14: unknown value 'same'"),
    ("inputs: [x]", "4:13: `inputs` must be a mapping"),
    ("inputs:\n  ../x: int32[]", "5:7: '../x' cannot be a name"),
    ("snake_name: ../../x", "4:17: '../../x' cannot be `snake_name`"),
    (
        "inputs:\n  x: flaot32[n]",
        "5:10: unknown dtype or type variable 'flaot32' (did you mean 'float32'?)",
    ),
    ("inputs:\n  x: float32 (n)", "5:10: cannot read the type"),
    ("inputs:\n  x: {doc: a}", "5:7: tensor 'x' has no type"),
    ("inputs:\n  x: float32[n", "cannot read '[n'"),
    ("inputs:\n  x: float32[*a, *b]", "5:22: a pattern can have only one *group"),
    ("inputs:\n  x: float32[n + 1]", "5:18: unknown name 'n'"),
    ("inputs:\n  x: N * float32[n]", "5:10: the count 'N' must be an int attribute"),
    ("inputs:\n  x: float32 shape[n]", "must have integer dtypes"),
    ("inputs:\n  x: ref float32[n]", "5:7: `ref float32[n]` can only be declared"),
    ("inputs:\n  x: float32 | int32[n]", "5:7: list this tensor's dtypes in a variable"),
    ("inputs:\n  x: qint8[n]", "5:7: a kernel cannot compute on qint8"),
    ("inputs:\n  x: float32[x]", "'x' clashes in the kernel's arguments"),
    (X + "attrs:\n  x: int", "7:7: 'x' clashes as an argument with 'x' in `inputs`"),
    (X + "outputs:\n  y: float32[m]", "7:18: unknown name 'm'"),
    (X + "outputs:\n  y: float32[_]", "7:18: an output's size cannot be `_`"),
    (X + "outputs:\n  y: float32", "7:7: state the shape"),
    (X + "outputs:\n  y: optional float32[n]", "7:7: an output cannot be `optional`"),
    (X + "outputs:\n  y: float32[n ** 2]", "7:18: this syntax is not allowed"),
    (
        X + "outputs:\n  y: float32[n / 2]",
        "7:18: `n / 2` is a float, but must be an integer; write //",
    ),
    (X + "outputs:\n  y: float32[1 + x.size]", "7:22: an input has only `.shape`"),
    (X + "outputs:\n  y: float32[*x]", "7:19: `x` is a list[float], but sizes are integers"),
    (X + "outputs:\n  y: float32[x.shape]", "write *x.shape or prod(x.shape)"),
    (X + "outputs:\n  y: 'float32[2, n + [1]]'", "7:22: + takes two numbers or two lists"),
    (X + "outputs:\n  y: 'float32[*(range(n) + [1])]'", "write list(...) to make a list"),
    (
        X + "outputs:\n  y: {type: 'float32[k]', for: k in n}",
        "7:41: `n` must be a *group or a list",
    ),
    (
        X + "bounded:\n  k: n\noutputs:\n  y: {type: 'int8[i, k]', for: i in range(n)}",
        "9:26: a `for` states each size",
    ),
    (X + "let:\n  a: b + 1\n  b: n", "7:10: 'b' is not defined yet; move it up"),
    (X + "let:\n  x: 3", "7:7: 'x' is already a size, input"),
    (X + "let:\n  a: zip(x, x)", "7:10: an iterator cannot be named; write list("),
    (X + "let:\n  a: sum(i for i, j in x)", "7:20: each item is float, which takes one name"),
    (X + "let:\n  a: sorted(x, reverse=True)", "sorted() takes no keywords"),
    (X + "require:\n  r: n > 0 and x is None", "7:20: `x` is never None"),
    (X + "require:\n  r: n == None", "7:15: None can only follow `is`"),
    (X + "require:\n  r: >-\n    n > 0 and\n    1 + m > 0", "9:13: unknown name 'm'"),
    (X + "shape_function: {name: F, reads: [y]}", "6:39: unknown value 'y'"),
    ("inputs:\n  x: float32[n] = 1", "only an optional number has a default"),
    ("inputs:\n  x: optional int8[] = 200", "5:28: the default 200 does not fit in int8"),
    ("inputs:\n  x: optional uint8[] = 256", "does not fit in uint8"),
    ("inputs:\n  x: optional int8[] = 1\nrequire:\n  r: x is None", "`x` is never None"),
    (
        "inputs:\n  x: N * int8[]\nattrs:\n  N: optional int",
        "the count 'N' must be an int attribute",
    ),
    (
        "inputs:\n  x: optional int8[n]\nlet:\n  a: n + 1",
        "'n' comes from inputs that may be absent",
    ),
    (
        "inputs:\n  x: N * int8[n]\nattrs:\n  N: int\noutputs:\n  y: int8[n]",
        "or give the count `min: 1`",
    ),
    ("attrs:\n  T: optional type[int8]\noutputs:\n  y: T[]", "so it cannot be optional"),
    (X + "require:\n  r: " + "0 < (" * 14 + "n" + ") < 9" * 14, "too complex; name its parts"),
    ("attrs:\n  a: optional int = 1", "an optional attribute is None by default"),
    (
        "attrs:\n  a: {type: int, reader: {function: 'm:f', into: b}}",
        "an attribute with a reader names a file",
    ),
    (
        "attrs:\n  a: {type: string = '', reader: {function: 'm:f', into: b}}",
        "add `b: list[float] = []`",
    ),
    (
        "attrs:\n  a: {type: string = '', reader: {function: '../m.py:f', into: b}}",
        "write module:function",
    ),
    (X + "outputs:\n  y: float32[n > 2]", "`n > 2` is a condition, but must be an integer"),
    (X + "outputs:\n  y: float32[maxi(n, 2)]", "unknown function 'maxi' (did you mean 'max'?)"),
    (X + "outputs:\n  y: float32[min(n)]", "min() takes two or more"),
    (X + "outputs:\n  y: float32[*n]", "`n` must be a *group"),
    (X + "outputs:\n  y: float32[99999999999999999999]", "does not fit in 64 bits"),
    (X + "bounded:\n  k: n", "7:7: no output has the size 'k'"),
    (X + "bounded:\n  n: 3", "7:7: 'n' is already a size"),
    (X + "bounded:\n  k: n\noutputs:\n  y: float32[k + 1]", "9:18: the kernel chooses 'k'"),
    (X + "require:\n  r: __import__('os')", "unknown function '__import__'"),
    (X + "require:\n  r: n", "7:10: `n` is an integer, but must be a condition"),
    (X + "require:\n  r: all(x > 0)", "all() takes limits on one integer input"),
    (X + "require:\n  r: n == 'a'", "cannot compare `n` (int) with `'a'` (string)"),
    (X + "require:\n  r: " + "not " * 99 + "n > 0", "nests more than 48 levels"),
    (X + "require:\n  r: " + "n + " * 999 + "n > 0", "longer than 1000 characters"),
    (
        "inputs:\n  x: optional float32[n]\noutputs:\n  y: float32[n]",
        "'n' comes from inputs that may be absent",
    ),
    ("types:\n  T: [float32]\noutputs:\n  y: T[]", "5:7: no required input has type T"),
    ("types:\n  T: [float23]", "5:11: unknown dtype 'float23'"),
    ("types:\n  T: [half]", "(did you mean 'float16'?)"),
    ("inputs:\n  x: float32[..., n]", "as in *batch"),
    ("inputs:\n  x: float32[" + "1, " * 33 + "]", "more than 32 dimensions"),
    (
        "inputs:\n  k: string[]\noutputs:\n  y: int32[k + 1]",
        "only the values of bool, integer and float inputs",
    ),
    ("types:\n  T: []", "has no dtypes"),
    ("attrs:\n  a: integer", "5:10: unknown attribute type 'integer'"),
    ("attrs:\n  a: list[int", "5:10: cannot read the type"),
    ("attrs:\n  a: list[list[float]]", "the only nested list"),
    ("attrs:\n  a: int = 1.5", "5:10: the default of attribute 'a' must be an integer"),
    ("attrs:\n  a: float = 1e39", "overflows float32"),
    ("attrs:\n  a: list[int] = 3", "must be a list"),
    ("attrs:\n  a: {type: int = 0, min: 1}", "the default is below `min`"),
    ("attrs:\n  a: {type: float, min: 1}", "`min` is for an int or a list"),
    ("attrs:\n  a: {type: int = 0, default: 1}", "`default` is already given"),
    (
        "attrs:\n  a: enum[up, down] = dwn",
        "the default 'dwn' is not an allowed value (did you mean 'down'?)",
    ),
    ("attrs:\n  a: enum[up, UP]", "choices that differ"),
    (
        "attrs:\n  a: enum[up, down]\nrequire:\n  r: a == 'dwn'",
        "a is never 'dwn' (did you mean 'down'?)",
    ),
    ("attrs:\n  a: func", "5:7: a kernel cannot take an attribute of type func"),
    ("attrs:\n  a: type", "list the allowed dtypes"),
    ("graphs:\n  g: graph", "a kernel cannot take a subgraph"),
    ("inputs: {x: float32[a, b]}", "invalid YAML"),
]
FILES = [
    ("", "1:1: the registry must start with `schema: 1`"),
    ("schema: 2", "1:9: schema 2 is unknown"),
    ("schema: 1\nname: my ops", "2:7: 'my ops' cannot be the project's name"),
    (
        "schema: 1\nops:\n\tA: {}",
        (
            "3:1: invalid YAML: found character that cannot start any token while scanning for the "
            "next token; indent with spaces"
        ),
    ),
    ("schema: 1\nops:\n  add: {}", "3:3: an op's name starts with a capital letter, as in 'Add'"),
    ("schema: 1\nops:\n  AbCd: {}\n  Ab_Cd: {snake_name: ab_cd}", "would both be called 'ab_cd'"),
    ("schema: 1\nops: *nothing", "2:6: no anchor &nothing"),
    ("schema: 1\n---\nops: {}", "a second YAML document"),
    ("schema: 1\ninclude: [absent.yaml]", "2:11: cannot read"),
    ("schema: 1\ninclude: [ops.yaml]", "2:11: 'ops.yaml' is already included"),
    ("schema: 1\ninclude: [../ops.yaml]", "2:11: '../ops.yaml' is outside the project"),
    ("schema: 1\nshared: " + "[" * 40 + "]" * 40, "nested more than 32 levels"),
    ("schema: 1\nshared: " + "[" * 100_000, "nested more than 32 levels"),
    (
        "schema: 1\nshared:\n- &a0 [x, x]\n"
        + "".join(f"- &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
        "with aliases expanded",
    ),
    ("schema: 1\nname: a\0", "2:1: invalid YAML"),
]
CASES = FILES + [
    ("schema: 1\nops:\n  A:\n" + textwrap.indent(body, "    "), message) for body, message in OPS
]


@pytest.mark.parametrize(("text", "message"), CASES, ids=[message[:50] for _, message in CASES])
def test_one_mistake_gives_one_message(tmp_path, text, message):
    (tmp_path / "ops.yaml").write_text(text)
    with pytest.raises(SourceError) as caught:
        load_registry(tmp_path)
    assert message in str(caught.value)
    assert re.fullmatch(r".*ops\.yaml:\d+:\d+: .*", str(caught.value))


def test_all_mistakes_come_at_once_and_nothing_is_written(tmp_path):
    write(
        tmp_path,
        {
            "ops.yaml": (
                "schema: 1\ninclude: [more.yaml]\nops:\n  A:\n    inputs:\n      x: "
                "flot[n]\n    attrs:\n      a: itn\n  B: {}\n"
            ),
            "more.yaml": "ops:\n  B:\n    docs: x\n",
        },
    )
    places = [line.split(": ")[0] for line in cli("gen", cwd=tmp_path, status=1).splitlines()]
    assert places == ["more.yaml:3:5", "ops.yaml:6:10", "ops.yaml:8:10", "ops.yaml:9:3"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["more.yaml", "ops.yaml"]


def test_includes_nest_only_so_deep(tmp_path):
    write(
        tmp_path,
        {"ops.yaml": "schema: 1\ninclude: ['0']"}
        | {str(i): f"include: ['{i + 1}']" for i in range(20)},
    )
    with pytest.raises(SourceError, match="includes nest more than 16"):
        load_registry(tmp_path)


def test_a_registry_as_people_save_it(tmp_path):
    text = (
        "schema: 1\nops:\n  A:\n    doc: |\n      第一行\n      第二行\n"
        "    attrs:\n      on: bool = true\n"
    )
    folder = tmp_path / "我的 算子"
    folder.mkdir()
    (folder / "ops.yaml").write_text(text, "utf-8")
    clean = load_registry(folder)
    assert clean.ops[0].attrs[0].name == "on"
    for saved in (
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        "\n\n---\n" + text.replace(":\n", ":  \n\n") + "\n\n",
    ):
        (folder / "ops.yaml").write_bytes(saved.encode())
        assert load_registry(folder) == clean
    for encoding in ("gbk", "utf-16"):
        (folder / "ops.yaml").write_bytes(text.encode(encoding))
        with pytest.raises(SourceError, match="not UTF-8"):
            load_registry(folder)
