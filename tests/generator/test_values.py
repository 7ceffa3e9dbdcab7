"""Inputs' values in rules, and the kernel library's helpers, through kernels that use them."""

import json
import re

import ml_dtypes
import numpy as np
import pytest
from opwright.codegen.tensorflow_protos import message

import opwright as ow
from helpers import assert_same, write
from opwright import TensorSpec as Spec
from opwright import testing

REGISTRY = """
schema: 1
name: values
ops:
  Largest:
    types: {T: [int8, uint64, float16, float32, float64]}
    inputs: {x: "T[*dims]", k: "int64[]"}
    attrs: {axis: int = -1, descending: bool = true}
    require:
      axis_in_range: -len(dims) <= axis < len(dims)
      k_fits: 0 <= k <= dims[axis]
    let: {a: axis % len(dims)}
    outputs: {positions: "int64[*dims[:a], k, *dims[a + 1:]]"}
  SumAlong:
    types: {T: [int8, float16, bfloat16, float32]}
    inputs: {x: "T[*dims]"}
    attrs: {axis: optional int}
    require: {axis_in_range: axis is None or 0 <= axis < len(dims)}
    outputs: {y: "T[*([] if axis is None else dims[:axis] + dims[axis + 1:])]"}
  SegmentSum:
    types: {T: [float16, float32]}
    inputs: {x: "T[n, width]", ids: "int32[n]", segments: "int32[]"}
    outputs: {y: "T[segments, width]"}
  Pieces:
    inputs: {x: "int32[n]", sizes: "int64[_]", unused: "optional int8[]"}
    let: {starts: "[sum(sizes[:i]) for i in range(len(sizes))]"}
    require: {sizes_fit: sum(sizes) == n and all(size >= 0 for size in sizes)}
    outputs:
      parts: {type: "int32[size]", for: size in sizes}
  Keep:
    inputs:
      x: float32[*dims]
      most: int64[]
      threshold: optional float32[] = 0.1
    attrs: {axis: int = 0}
    let: {a: axis % len(dims)}
    require: {is_fraction: 0 <= threshold <= 0.1, not_negative: most >= 0, has_axes: len(dims) > 0}
    bounded: {kept: "min(dims[a], most)"}
    outputs: {y: "float32[*dims[:a], kept, *dims[a + 1:]]", indices: "int64[kept]"}
  Told:
    inputs: {told: "int64[]", hidden: "int64[]"}
    require: {is_a_size: told >= 0}
    shape_function: {name: Settle, reads: [told]}
    outputs: {y: int8}
"""

BODIES = {
    "largest": """
        const Order order = attrs.descending ? Order::kDescending : Order::kAscending;
        ForEachLane(args.a, [&](Lane<const T> x, Lane<int64_t> positions) {
          const bool all = args.k == x.size();
          const auto first = all ? ArgSort(x, order) : FirstInOrder(x, args.k, order);
          for (int64_t i = 0; i < args.k; ++i) positions[i] = first[i];
        }, args.x, args.positions);
    """,
    "sum_along": """
        const auto sum_of = [](const auto& x, int64_t begin, int64_t end) {
          Accumulator<T> sum;
          for (int64_t i = begin; i < end; ++i) sum += x[i];
          return sum;
        };
        if (attrs.axis) {
          ForEachLane(*attrs.axis, [&](Lane<const T> x, Lane<T> y) {
            y[0] = sum_of(x, 0, x.size()).rounded();
          },
                      args.x, args.y);
          return Ok();
        }
        args.y() = ParallelReduce(args.x.size(), 1000, Accumulator<T>(),
            [&](int64_t begin, int64_t end) { return sum_of(args.x, begin, end); },
            [](Accumulator<T> a, Accumulator<T> b) { return a += b; }).rounded();
    """,
    "segment_sum": """
        const Buffer<Accumulator<T>> sums(args.y.size(), {});
        ParallelScatter(args.n, args.segments, 8, [&](int64_t i) { return args.ids[i]; },
            [&](int64_t i, int64_t id) {
              for (int64_t j = 0; j < args.width; ++j) sums[id * args.width + j] += args.x(i, j);
            });
        for (int64_t i = 0; i < sums.size(); ++i) args.y[i] = sums[i].rounded();
    """,
    "pieces": """
        for (size_t i = 0; i < args.parts.size(); ++i) {
          std::copy_n(args.x.data() + args.starts[i], args.parts[i].size(), args.parts[i].data());
        }
    """,
    "keep": """
        const AlongAxis x(args.x, args.a);
        std::vector<int64_t> kept;
        for (int64_t i = 0; args.x.size() > 0 && i < x.size(); ++i) {
          if (x(0, i, 0) > args.threshold && int64_t(kept.size()) < args.most) kept.push_back(i);
        }
        std::copy(kept.begin(), kept.end(), args.indices.Allocate(kept.size()).data());
        ForEachLane(args.a, [&](Lane<const float> from, Lane<float> to) {
          for (int64_t i = 0; i < to.size(); ++i) to[i] = from[kept[i]];
        }, args.x, args.y.Allocate(kept.size()));
    """,
    "told": "std::fill(args.y.begin(), args.y.end(), 0);",
}
SETTLE = """
    #include "generated/shapes/told.h"
    namespace opwright::ops::told {
    Status Settle(const Attrs&, const Inputs& in, const Symbols&, Outputs& out) {
      out.y.shape = Shape::Scalar();
      const auto* told = static_cast<const int64_t*>(in.told.data);
      out.y.shape.Append(told != nullptr ? Size(*told) : Size());
      out.y.shape.Append(in.hidden.data != nullptr ? 2 : 1);
      return Ok();
    }
    }
"""


def kernel(name, body):
    generic = name in ("largest", "sum_along", "segment_sum")
    return f"""#include "generated/{name}.h"
        #include "opwright/algorithms/lanes.h"
        #include "opwright/algorithms/ordering.h"
        #include "opwright/algorithms/reduction.h"
        namespace opwright::ops::{name} {{
        {"template <class T>" * generic}
        Status Run([[maybe_unused]] const Attrs& attrs, const Args{"<T>" * generic}& args) {{
          {body}
          return Ok();
        }}
        OPWRIGHT_DEFINE_{name.upper()}
        }}
    """


FILES = {"ops.yaml": REGISTRY, "aicpu_kernels/told.shape.cc": SETTLE} | {
    f"aicpu_kernels/{name}.cc": kernel(name, body) for name, body in BODIES.items()
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write(tmp_path_factory.mktemp("values"), FILES)


@pytest.fixture(scope="module")
def lib(project):
    return ow.load(project)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32", "float64"])
@pytest.mark.parametrize("length", [1, 9, 70, 1000])
def test_the_order_is_stable_and_puts_nan_last(lib, rng, dtype, length):
    if np.dtype(dtype).kind == "f":
        pool = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, *rng.standard_normal(20)]
    else:
        pool = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, *range(1, 30)]
    x = rng.choice(np.array(pool, dtype), (2, length, 3))
    x[0, :, 0] = np.sort(x[0, :, 0])
    ranks = np.searchsorted(np.unique(x), x)
    for k in {0, 1, length // 7, length - 1, length}:
        for descending, keys in ((False, ranks), (True, -ranks)):
            expected = np.argsort(keys, axis=1, stable=True)[:, :k]
            assert_same([lib.ops.largest(x, k, -2, descending)], [expected])


def test_lanes_along_every_axis(lib, rng):
    for shape in ((5,), (3, 4, 5), (3, 0, 2), (0, 2**40), (70, 300)):
        x = rng.integers(-128, 128, shape, np.int8)
        for axis in range(len(shape) == 2 and shape[0] == 0, len(shape)):
            assert_same([lib.ops.sum_along(x, axis)], [x.sum(axis, dtype=np.int8)])
    assert lib.ops.sum_along(np.zeros(0, np.int8)) == 0


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_halves_add_up_in_float(lib, dtype):
    ones = np.ones(8192, dtype)
    assert float(lib.ops.sum_along(ones, 0)) == float(lib.ops.sum_along(ones)) == 8192


def test_reductions_and_scatters_do_not_depend_on_the_split(lib, rng):
    x = (rng.standard_normal((30_000, 3)) * 10.0 ** rng.integers(-4, 4, (30_000, 1))).astype("f")
    ids, expected = rng.zipf(1.2, len(x)).astype(np.int32) % 300, np.zeros((300, 3), "f")
    np.add.at(expected, ids, x)
    blocks = np.cumsum(x.reshape(-1, 1000), axis=1)[:, -1]
    threads = ow.get_num_threads()
    try:
        for count in (1, 2, 5):
            ow.set_num_threads(count)
            assert_same([lib.ops.segment_sum(x, ids, 300)], [expected])
            assert lib.ops.sum_along(x) == np.cumsum(blocks)[-1]
    finally:
        ow.set_num_threads(threads)
    for count in (2, 900):
        for stray in (-1, 300):
            with pytest.raises(ow.InvalidArgumentError, match=rf"index 1 is {stray}.*\[0, 300\)"):
                lib.ops.segment_sum(x[:count], [0, stray, *ids[2:count].tolist()], 300)


def test_a_value_sizes_an_output_in_inference_a_graph_and_a_launch(lib):
    x = np.float32([[3, 1, 2], [4, 6, 5]])
    assert lib.infer("Largest", [x, 2]) == [Spec("int64", (2, 2))]
    assert lib.infer("Largest", [x, Spec("int64", ())])[0].shape == (2, None)
    g = ow.Graph()
    fed, fixed = (lib.ops.largest(g.constant(x), k) for k in (g.input("k", "int64", ()), 1))
    assert (fed.shape, fixed.shape) == ((2, None), (2, 1))
    run = g.compile([fed])
    for k in (1, 3, 2):
        expected = np.argsort(-x)[:, :k]
        assert_same([run(k=k)[0], lib.ops.largest(x, k)], [expected, expected])
    refusal = r"k_fits failed: 0 <= k <= dims\[axis\] \(k=4, dims=\[2, 3\], axis=-1\)"
    for call in (lambda: run(k=4), lambda: lib.infer("Largest", [x, 4])):
        with pytest.raises(ow.InvalidArgumentError, match=refusal):
            call()


def test_a_requirement_guards_a_let(lib):
    with pytest.raises(ow.InvalidArgumentError, match="axis_in_range failed"):
        lib.ops.largest(1.0, 0)


def test_a_list_of_outputs_follows_from_values(lib, tmp_path):
    for sizes in ([1, 0, 3], [4], [2, 2]):
        assert_same(lib.ops.pieces(range(4), sizes), np.split(np.arange(4), np.cumsum(sizes)[:-1]))
    assert lib.ops.pieces([], []) == []
    assert len(lib.execute("Pieces", inputs=[[1, 2], [1, 1]])) == 2
    g = ow.Graph()
    x = g.input("x", "int32", (None,))
    parts = lib.ops.pieces(x, g.input("sizes", "int64", (2,)), name="cut")
    assert_same(g.compile(parts)(x=[7, 8, 9], sizes=[2, 1]), [[7, 8], [9]])
    with pytest.raises(ow.InvalidArgumentError, match="number of"):
        lib.ops.pieces(x, g.input("any", "int64", (None,)))
    g.export_graphdef(tmp_path / "cut.pb", {"last": parts[1]})
    graph = message("GraphDef")
    graph.ParseFromString((tmp_path / "cut.pb").read_bytes())
    (node,) = (node for node in graph.node if node.name == "cut")
    assert [attr.key for attr in node.attr] == ["_opwright_absent_unused", "parts_length_"]
    assert node.attr[1].value.i == 2


def test_a_bound_a_default_and_a_chosen_size_on_any_axis(lib):
    x = np.float32([[[0.5, 1], [0.1, 2], [0.3, 3], [0.9, 4]]])
    assert_same(lib.ops.keep(x, 2, axis=1), [x[:, [0, 2]], [0, 2]])
    assert_same(lib.ops.keep(x, 9, 0.0, axis=-2), [x, [0, 1, 2, 3]])
    with pytest.raises(ow.InvalidArgumentError, match=r"is_fraction failed.*threshold=0\.2"):
        lib.ops.keep(x, 2, 0.2)
    bounds = [lib.infer("Keep", [x, most], {"axis": 1})[0] for most in (3, Spec("int64", ()))]
    assert [spec.max_shape for spec in bounds] == [(1, 3, 2), (1, 4, 2)]


def test_a_shape_function_gets_only_the_values_that_it_declares(lib):
    assert lib.ops.told(3, 5).shape == lib.infer("Told", [3, 5])[0].shape == (3, 1)


def test_what_a_device_needs_follows_from_the_rules(lib, project):
    info = json.loads((project / "op_proto" / "cust_aicpu_kernel.json").read_text())
    types = {op: entry["opInfo"]["subTypeOfInferShape"] for op, entry in info.items()}
    assert types == dict.fromkeys(info, "2") | {"SumAlong": "1", "Keep": "3"}
    for op, expected in (("largest", ["k"]), ("told", ["told"]), ("keep", [])):
        source = (project / "op_proto" / f"{op}.cc").read_text()
        assert re.findall(r'DependOn\("(\w+)"', source) == expected


def test_the_checks_derive_calls_for_such_ops(project):
    ids = np.arange(50, dtype=np.int32) % 3
    specs = {
        "Pieces": testing.OpSpec([{"x": ids, "sizes": [20, 0, 30]}]),
        "SegmentSum": testing.OpSpec(
            [{"x": np.ones((50, 2), dtype), "ids": ids, "segments": 3} for dtype in "ef"]
        ),
    }
    testing.assert_conforms(project, specs=specs)
