"""Small promises of the generator and the shape library, which one wrong line would break."""

import json

import numpy as np
import pytest
from opwright.codegen import targets
from opwright.codegen.loader import load_registry

import opwright as ow
from helpers import write
from opwright import TensorSpec as Spec

REGISTRY = """
schema: 1
ops:
  Limits:
    kernel: false
    inputs: {rising: "int32[_]", falling: "int32[_]"}
    require: {up: all(0 < rising <= 5), down: all(5 > falling >= 0)}
  Guarded:
    kernel: false
    inputs: {x: "int8[n]", y: "int8[part]"}
    attrs: {by: int, least: {type: optional int, min: 2}}
    let: {part: n // by}
    require: {divides: by != 0}
  Reads:
    kernel: false
    inputs: {big: "uint64[]", half: "float16[]", many: "int8[_]"}
    require: {natural: big >= 0, all_pairs_fit: all(a + b < 9 for a in many for b in range(3))}
    outputs: {y: "int8[floor(half * 4)]"}
  Ranges:
    kernel: false
    inputs: {x: "int8[n]"}
    outputs: {rest: "int8[n % 4]", less: "int8[n - 2]", share: "int8[floor(6 / (2 * n - 3))]"}
  Handed:
    inputs: {x: "int8[n]"}
    attrs: {picks: "list[int]"}
    let: {picked: "picks[n]", rest: "picks[n:][::picked]"}
    outputs: {y: "int64[1 if n > 1 else picked]"}
  Forms:
    kernel: false
    inputs: {xs: "N * int8"}
    attrs: {N: int, f: float = 0.1, flag: optional bool}
    let: {first: "xs[0]"}
    require: {either: N > 5 or flag or N > 0, small: abs(-f) <= 0.1, positive: all(first)}
    outputs: {y: "int8[len(first.shape), *broadcast(*[x.shape for x in xs])]"}
  Sized:
    inputs: {x: "int8[n]", also: "optional int8[]"}
    attrs: {sizes: "list[int]"}
    outputs: {y: "int8[n, *sizes]"}
  Chosen:
    inputs: {x: "int64[4]"}
    bounded: {rows: 3, columns: 3}
    outputs: {table: "int8[rows, 2, columns]", row: "int8[columns]"}
  Changes:
    inputs: {k: "int64[]", shape: "shape[_]"}
    outputs: {seen: "int64[2]"}
  Absent:
    inputs: {first: "optional int32[]", second: "optional int32[]", last: "int32[]"}
    outputs: {y: "int32[3]"}
  Counter:
    stateful: true
    types: {T: [int32, float32]}
    inputs: {x: "T[]"}
    outputs: {calls: "int64[]"}
"""
STATE = """struct State : KernelState {
  explicit State(const Attrs&) {}
  void Save(StateWriter&) const override {}
  void Restore(StateReader&) override {}
  int64_t calls = 0;
};
template <class T>"""
BODIES = {
    "handed": "for (auto& y : args.y) y = args.n == 2 ? 0 : args.rest[0];",
    "sized": "for (auto& y : args.y) y = 0;",
    "chosen": """for (auto& each : args.table.Allocate(args.x[0], args.x[1])) each = 0;
                 for (auto& each : args.row.Allocate(args.x[2])) each = 0;""",
    "changes": """for (int i = 0; i < 2; ++i) {
                    const int64_t* input = i == 0 ? args.k.data() : args.shape.data();
                    args.seen[i] = reinterpret_cast<int64_t>(input);
                  }""",
    "absent": """args.y[0] = args.first ? int32_t(*args.first) : -1;
                 args.y[1] = args.second ? int32_t(*args.second) : -1;
                 args.y[2] = args.last;""",
    "counter": "args.calls() = ++state.calls;",
}


def kernel(name, body):
    head, arguments = (STATE, "<T>& args, State& state") if name == "counter" else ("", "& args")
    return f"""#include "generated/{name}.h"
        namespace opwright::ops::{name} {{
        {head} Status Run(const Attrs&, const Args{arguments}) {{ {body} return Ok(); }}
        OPWRIGHT_DEFINE_{name.upper()}
        }}"""


@pytest.fixture(scope="module")
def lib(tmp_path_factory):
    kernels = {f"aicpu_kernels/{name}.cc": kernel(name, body) for name, body in BODIES.items()}
    return ow.load(write(tmp_path_factory.mktemp("edges"), {"ops.yaml": REGISTRY} | kernels))


def refused(message):
    return pytest.raises(ow.InvalidArgumentError, match=message)


def test_each_end_of_a_limit_keeps_its_own_comparison(lib):
    assert lib.infer("Limits", [[1, 5], [0, 4]]) == []
    for inputs, name in (([0], [0]), "up"), (([6], [0]), "up"), (([1], [5]), "down"):
        with refused(f"{name} failed"):
            lib.infer("Limits", inputs)


def test_a_requirement_guards_a_let_in_an_inputs_shape(lib):
    assert lib.infer("Guarded", [[1, 2], [3]], {"by": 2}) == []
    with refused("divides failed"):
        lib.infer("Guarded", [[1, 2], [3]], {"by": 0})
    with refused("with part = 2"):
        lib.infer("Guarded", [[1, 2], [3]], {"by": 1})


def test_values_of_every_width_are_read_exactly(lib):
    assert lib.infer("Reads", [1, 2.75, [0]]) == [Spec("int8", [11])]
    with refused("overflows int64"):
        lib.infer("Reads", [2**63, 1.0, [0]])


def test_a_long_input_brings_steps_of_its_own(lib):
    assert lib.infer("Reads", [1, 1.0, np.zeros(2**20, np.int8)])


def test_ranges_hold_every_size_that_they_could(lib):
    rest, less, share = lib.infer("Ranges", [Spec("int8", [None], [5])])
    assert (rest.max_shape, less.max_shape) == ((3,), (3,))
    assert lib.infer("Ranges", [Spec("int8", [None], [2])])[1].shape == (0,)
    assert share.shape == (None,)
    assert share.max_shape[0] is None or share.max_shape[0] >= 6


def test_a_let_refuses_only_the_calls_that_need_it(lib):
    assert lib.ops.handed([1], [7, 2]).tolist() == [2, 2]
    assert lib.ops.handed([1, 1], []).tolist() == [0]
    with refused("an index is out of range"):
        lib.ops.handed([1], [7])
    with refused(r"rest = picks\[n:\]\[::picked\] has no value: an index is out of range"):
        lib.ops.handed([1, 1, 1], [7])


def test_forms_that_python_has(lib):
    xs = [np.ones(shape, np.int8) for shape in ((3, 1), (4,), (2, 1, 1))]
    assert lib.infer("Forms", xs)[0].shape == (2, 2, 3, 4)


def test_a_list_that_sizes_an_output_is_read_for_each_new_shape(lib):
    op = lib.ops.Sized([2, 3])
    assert [op([1] * n).shape for n in (1, 4)] == [(1, 2, 3), (4, 2, 3)]


def test_outputs_agree_on_a_size_wherever_it_stands(lib):
    assert [each.shape for each in lib.ops.chosen([1, 3, 3, 0])] == [(1, 2, 3), (3,)]
    with pytest.raises(ow.OpError, match="chose both 3 and 1 for 'columns'"):
        lib.ops.chosen([1, 3, 1, 0])


def test_a_kernel_has_its_own_copy_of_what_was_checked(lib):
    inputs = np.array(1), np.array([1])
    assert set(lib.ops.changes(*inputs).tolist()).isdisjoint(x.ctypes.data for x in inputs)


@pytest.mark.parametrize("placeholders", [True, False])
def test_absent_inputs_with_and_without_placeholders(lib, monkeypatch, placeholders):
    monkeypatch.setattr(lib.find("Absent"), "keeps_placeholders", placeholders)
    for first, second in ((None, 2), (1, None), (None, None), (1, 2)):
        assert lib.ops.Absent()(3, first, second).tolist() == [first or -1, second or -1, 3]


def test_function_calls_have_a_state_for_each_dtype_and_objects_one(lib):
    assert [lib.ops.counter(x) for x in (1, 1.0, 1)] == [1, 1, 2]
    first, second = lib.ops.Counter(), lib.ops.Counter()
    assert [first(1), first(1.0), second(1)] == [1, 2, 1]


def written(tmp_path, body, *chosen):
    registry = load_registry(write(tmp_path, {"ops.yaml": f"schema: 1\nops:\n  A: {body}\n"}))
    files, omissions = targets.run_targets(chosen, targets.Job(registry, registry.ops))
    return {path: text.decode(errors="replace") for path, text in files.items()}, omissions


@pytest.mark.parametrize(
    ("bound", "is_finite"),
    [("min(n, k)", True), ("max(n, k)", False), ("n - k", False), ("n - max(k, 0)", True)],
)
def test_a_device_needs_a_bound_that_no_value_can_lift(tmp_path, bound, is_finite):
    body = {"inputs": {"x": "int8[n]", "k": "int64[]"}, "bounded": {"m": bound}}
    body["outputs"] = {"y": "int8[m]"}
    _, omissions = written(tmp_path, json.dumps(body), *targets.DEVICE)
    assert (not omissions) == is_finite


def test_what_the_targets_write_for_optional_parts_and_computed_lists(tmp_path):
    body = {
        "inputs": {"x": "optional int8[]"},
        "attrs": {"count": {"type": "optional int", "min": 1}},
        "outputs": {"ys": {"type": "int8[i]", "for": "i in range(2)"}},
    }
    files, _ = written(tmp_path, json.dumps(body), *targets.DEVICE)
    assert '"ys_length_"' in files["op_proto/tensorflow/mapping.cc"]
    assert '"_opwright_absent_x"' in files["op_proto/a.cc"]
    assert 'AddOutputList("ys", "ys_length_")' in files["op_proto/onnx/mapping.cc"]
    assert 'AtLeast("count", *attrs.count, 1)' in files["aicpu_kernels/generated/shapes/a.cc"]
    del body["inputs"]
    _, (omission,) = written(tmp_path, json.dumps(body), targets.OP_LIST)
    assert omission.obstacle == "attribute 'count' is optional"
