"""The corners of the language, compiled and run. One project holds them all."""

import json
import pickle
import re

import ml_dtypes
import numpy as np
import pytest

import opwright as ow
from helpers import write
from opwright import TensorSpec as Spec
from opwright import testing

HOSTILE = (
    "*/ #error out \n/* \" ' \\ \"\"\" ''' {{ 1 / 0 }} {% x %} | <script> [a](b) 中文 ??/ %s \\"
)

REGISTRY = f"""
schema: 1
name: corners
ops:
  Echo:
    doc: {json.dumps(HOSTILE)}
    attrs:
      text:
        type: string
        default: {json.dumps(HOSTILE)}
        doc: {json.dumps(HOSTILE)}
      choice:
        type: enum
        allowed: ['a"b', '*/c']
        default: '*/c'
    outputs:
      y:
        type: string[]
        doc: {json.dumps(HOSTILE)}
    require:
      not_that: text != '*/ "\\\\ ??/'
  Union:
    inputs:
      class: int32[for_]
      from: optional int32[for_]
      template: int32[]
    attrs:
      lambda: int = 2
      name: string = ""
    outputs:
      class: int32[for_]
      None: int32[lambda_]
    require:
      small: lambda_ < 10
  Split:
    types:
      T: [int32, bfloat16, complex64]
    inputs:
      x: T[n]
    attrs:
      parts: {{type: int, min: 1}}
    outputs:
      y: parts * T[n // parts]
    require:
      divides: n % parts == 0
  Time:
    attrs:
      flags: list[bool] = [true, false]
      words: list[string] = [a, "b c"]
      nested: list[list[int]] = [[1], [2, 3]]
      dims: shape = [2, 3]
      kinds: list[type[int8, float32]] = [int8]
      mode: string[SAME, VALID] = SAME
      limit: float = -.inf
    outputs:
      y: int64[*dims]
  Counter:
    stateful: true
    inputs:
      x: N * int32[]
    attrs:
      N: int
    outputs:
      total: int64[]
  Pad:
    inputs:
      x: int32[n]
    attrs:
      by: int
    outputs:
      y: int32[(n + by) * by]
    kernel: false
  While:
    inputs:
      state: _ * ALL
    attrs:
      body: func
      shape: shape = unknown
      value: tensor = ""
      count: int = 1
    outputs:
      a: ref resource
      b: variant
    kernel: false
"""


def kernel(name, body, template="", state=""):
    parameters = (
        f"const Attrs& attrs, const Args{'<T>' * bool(template)}& "
        f"args{', State& state' * bool(state)}"
    )
    namespace = name + "_" * (name == "union")
    return f"""#include "generated/{name}.h"
namespace opwright::ops::{namespace} {{
{state}
{template} Status Run({parameters}) {{ {body} return Ok(); }}
OPWRIGHT_DEFINE_{name.upper()}
}}
"""


COUNTER_STATE = """struct State : KernelState {
  explicit State(const Attrs&) {}
  void Save(StateWriter& writer) const override { writer.Write(total); }
  void Restore(StateReader& reader) override { total = reader.Read(); }
  int64_t total = 0;
};"""
KERNELS = {
    "echo": kernel("echo", "args.y() = KeepString(attrs.text);"),
    "union": kernel(
        "union",
        """for (int64_t i = 0; i < args.for_; ++i)
             args.class__out[i] =
                 args.class_[i] + (args.from ? (*args.from)[i] : 0) + args.template_();
           for (auto& each : args.None) each = attrs.lambda + attrs.name.size();""",
    ),
    "split": kernel(
        "split",
        "const T* x = args.x.data(); for (auto part : args.y) for (T& y : part) y = *x++;",
        "template <class T>",
    ),
    "time": kernel(
        "time",
        (
            "if (attrs.words.empty() || attrs.nested.empty() || attrs.nested.back().empty()) "
            'return InvalidArgument("a list is empty");'
            "for (auto& y : args.y) y = attrs.flags.size() + attrs.words.back().size() + "
            "attrs.nested.back().back() + attrs.kinds.size() + (attrs.limit < 0);"
        ),
    ),
    "counter": kernel(
        "counter",
        "for (auto x : args.x) state.total += x(); args.total() = state.total;",
        state=COUNTER_STATE,
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    (folder / "ops.yaml").write_text(REGISTRY, "utf-8")
    return write(folder, {f"aicpu_kernels/{name}.cc": text for name, text in KERNELS.items()})


@pytest.fixture(scope="module")
def lib(project):
    return ow.load(project)


def test_text_stays_text(lib, project):
    assert lib.ops.echo().item() == HOSTILE.encode()
    assert lib.execute("Echo", attrs={"choice": 'A"B'})[0].item() == HOSTILE.encode()
    assert HOSTILE.split("\n")[1] in lib.ops.echo.__doc__
    with pytest.raises(ow.InvalidArgumentError, match="not_that"):
        lib.ops.echo('*/ "\\ ??/')
    json.loads((project / "op_proto" / "cust_aicpu_kernel.json").read_text())
    page = re.sub(r"\\.", "", (project / "docs" / "ops.md").read_text("utf-8"))
    assert {line.count("|") for line in page.splitlines() if "|" in line} == {3, 5}
    assert "<script>" not in re.sub("`.*?`", "", page)


def test_keywords_and_optional_inputs(lib):
    result = lib.ops.union([1, 2], 10, name_="abc")
    assert (result.class_.tolist(), result.None_.tolist()) == ([11, 12], [5, 5])
    assert lib.ops.union([1, 2], 10, from_=[100, 200], lambda_=0).class_.tolist() == [111, 212]
    assert lib.execute("Union", 2, [[1], None, 10], {"lambda": 1})[1].tolist() == [1]
    with pytest.raises(ow.InvalidArgumentError, match=r"'from' has shape \[1\]"):
        lib.ops.union([1, 2], 10, [1])


@pytest.mark.parametrize("dtype", [np.int32, ml_dtypes.bfloat16, np.complex64])
def test_a_list_of_outputs(lib, dtype):
    parts = lib.ops.split(np.arange(6).astype(dtype), 3)
    assert [part.tolist() for part in parts] == [[0, 1], [2, 3], [4, 5]]
    assert parts[0].dtype == dtype
    with pytest.raises(
        ow.InvalidArgumentError, match=r"divides failed: n % parts == 0 \(n=6, parts=4\)"
    ):
        lib.ops.split(np.arange(6).astype(dtype), 4)


def test_every_attribute_kind_reaches_the_kernel(lib):
    assert lib.ops.time().tolist() == [[10] * 3] * 2
    assert lib.ops.time([], ["x"], [[7]], [1], [np.int8, "float32"], "VALID", 1).tolist() == [10]
    with pytest.raises(ow.InvalidArgumentError, match="mode is 'same'"):
        lib.ops.time(mode="same")


def test_state_of_a_users_op(lib):
    counter = lib.ops.Counter()
    assert [counter([1, 2]), counter([3, 4]), lib.ops.counter([1, 1]), lib.ops.counter([1, 1])] == [
        3,
        10,
        2,
        4,
    ]
    assert pickle.loads(pickle.dumps(counter))([0, 1]) == 11
    with pytest.raises(ow.InvalidArgumentError, match="N says 2"):
        counter([1])


def test_a_shape_rule_with_no_kernel(lib):
    assert lib.infer("Pad", [Spec("int32", (None,), (4,))], {"by": 2})[0].max_shape == (12,)
    for by, message in ((2**40, "overflows int64"), (-1, "negative")):
        with pytest.raises(ow.InvalidArgumentError, match=message):
            lib.infer("Pad", [Spec("int32", (4,))], {"by": by})
    with pytest.raises(ow.UnimplementedError, match="Pad is declared, but has no kernel"):
        lib.ops.pad([1], 2)


def test_attributes_are_checked_for_an_op_that_is_only_declared(lib):
    with pytest.raises(ow.UnimplementedError, match="While is declared, but has no kernel"):
        ow.execute("While", 2, [1, 2.0], {"body": "f", "shape": [None, 2], "value": [1]})
    for attrs, message in (
        ({}, "'body' is missing"),
        ({"body": "f", "shape": 3}, "shape is 3"),
        ({"body": 3}, "body is 3"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=message):
            ow.execute("While", 2, [1], attrs)
    with pytest.raises(ow.InvalidArgumentError, match="num_outputs is 1, but it has 2"):
        ow.execute("While", 1, [1], {"body": "f"})


def test_loaded_ops_work_in_graphs(lib):
    g = ow.Graph()
    halves = lib.ops.split(g.input("x", "int32", (None,)), 2)
    assert g.compile([ow.ops.add_n(halves)])(x=[1, 2, 3, 4])[0].tolist() == [4, 6]


def test_derived_cases_cover_these_forms(project):
    report = testing.assert_conforms(project)
    assert [op.op for op in report.ops] == ["Echo", "Union", "Split", "Time", "Counter"]
    assert [name for op in report.ops for name in op.unexercised] == ["not_that"]
