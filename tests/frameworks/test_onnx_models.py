"""Models are exported, run, converted for `atc` and imported."""

import shlex

import numpy as np
import onnx
import pytest
import yaml
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

import opwright as ow
from helpers import assert_same, cli, edit

X = np.float32([[3, -1, 2], [0.5, 4, -2]])


def value(name, shape=(2, 3), dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def model_of(nodes, inputs=None, outputs=None, opset=18, **more):
    functions = more.pop("functions", [])
    graph = helper.make_graph(nodes, "g", inputs or [value("x")], outputs or [value("y")], **more)
    versions = {node.domain: 1 for node in nodes} | {"zoo": 1, "": opset}
    opsets = [helper.make_opsetid(*each) for each in versions.items()]
    return helper.make_model(graph, opset_imports=opsets, functions=functions)


def ours(type, inputs=("x",), outputs=("y",), **attrs):
    return helper.make_node(type, inputs, outputs, domain="zoo", **attrs)


def attrs_of(node):
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


@pytest.fixture
def convert(package, tmp_path):
    def convert(model, *options, status=0):
        if isinstance(model, onnx.ModelProto):
            onnx.save(model, model := tmp_path / "model.onnx")
        output = tmp_path / "for atc" / "out.onnx"
        said = cli("onnx", model, "--package", package, "-o", output, *options, status=status)
        assert output.exists() != bool(status)
        return said if status else (onnx.load(output), said)

    return convert


def test_a_module_is_exported_and_runs_at_other_sizes(lib, convert, tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnxscript")
    ops = lib.torch

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = torch.nn.Linear(3, 3)

        def forward(self, x):
            y = ops.affine(self.linear(x).relu(), shift=0.25, gain=1 / 3)
            rows, total = ops.head(y, x.shape[0] - 1)
            _, parts, rest = ops.cut(ops.join([rows.flatten(), x[0]], total), 2)
            tickets = 10 * ops.ticket(rest) + ops.ticket(rest)
            return (
                ops.above(parts[1] - parts[0], -1.0).y,
                torch.ops.zoo.largest(y, torch.tensor([2]), 1, True)[1],
                ops.hardmax(total, third=float("inf"), kind=torch.int64, reals=[], texts=["é"]),
                ow.torch.fill([x.shape[0], 2], total),
                tickets,
            )

    model, path = Model().eval(), tmp_path / "model.onnx"
    shapes = ({0: torch.export.Dim.DYNAMIC},)
    ow.onnx.export(model, (torch.rand(4, 3),), path, input_names=["x"], dynamic_shapes=shapes)
    proto = onnx.load(path)
    onnx.checker.check_model(proto, full_check=True)
    assert {x.domain: x.version for x in proto.opset_import} == {"": 18, "zoo": 1, "opwright": 1}
    types = [node.op_type for node in proto.graph.node]
    assert types.count("Ticket") == 2
    assert not [type for type in types if "Sequence" in type]
    for batch in (4, 7):
        x = torch.randn(batch, 3)
        *outputs, tickets = ow.onnx.run(path, {"x": x})
        assert_same(outputs, [y.detach() for y in model(x)[:-1]], atol=1e-5)
        assert tickets == 11
    assert "(opwright::Fill): it is no standard op, and in no package" in convert(path, status=1)


def test_an_export_that_fails_says_why_and_keeps_other_files(lib, tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnxscript")

    class Model(torch.nn.Module):
        def forward(self, x):
            return lib.torch.largest(x, [9]).values

    with pytest.raises(ow.InvalidArgumentError, match="k_fits"):
        ow.onnx.export(Model().eval(), (torch.ones(2),), tmp_path / "model.onnx")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError, match="is not an ONNX model"):
        ow.onnx.export(Model().eval(), (torch.ones(9),), tmp_path / "notes")


def test_an_export_casts_integers_but_does_not_freeze_an_attribute(lib, tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnxscript")

    class Head(torch.nn.Module):
        def forward(self, x, k):
            return lib.torch.head(x, k).y

    class Mean(torch.nn.Module):
        def forward(self, x):
            return lib.torch.affine(x, gain=1 / x.shape[0])

    path, x = tmp_path / "model.onnx", torch.from_numpy(X)
    ow.onnx.export(Head().eval(), (x, torch.tensor(2)), path)
    assert [node.op_type for node in onnx.load(path).graph.node][:2] == ["Cast", "Head"]
    assert_same(ow.onnx.run(path, {"x": X, "k": 1}), [X[:1]])
    with pytest.raises(ow.InvalidArgumentError, match="gain depends on a dynamic size"):
        ow.onnx.export(Mean().eval(), (x,), path, dynamic_shapes=({0: torch.export.Dim("n")},))


def test_a_graph_is_exported(lib, tmp_path):
    g = ow.Graph()
    x, words = g.input("x", "float32", (None,)), g.input("words", "string", (1, 2))
    kept = lib.ops.above(lib.ops.affine(x, shift=0.5), name="y").y
    union = ow.ops.dense_to_dense_set_operation(words, [["b", "é"]], "union").result_values
    outputs = {"y": kept, "again": kept, "same": x, "union": union}
    outputs["part"] = lib.ops.cut(lib.ops.join([x, x], 2, extra=0), 2).parts[1]
    g.export_onnx(tmp_path / "model.onnx", outputs)
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    feeds = {"x": X[0], "words": np.array([["a", "b"]], object)}
    expected = g.compile(outputs.values())(**feeds)
    expected[3] = ["a", "b", "é"]
    assert_same(ow.onnx.run(tmp_path / "model.onnx", feeds), expected)


def top_k(*outputs, **attrs):
    return helper.make_node("TopK", ["x", "k"], outputs, **attrs)


def branching():
    def branch(*nodes):
        return helper.make_graph(nodes, "branch", [], [value(nodes[-1].output[0], None)])

    then = branch(top_k("a", "unused"), ours("Affine", ["a"], ["b"]))
    choice = helper.make_node(
        "If", ["c"], ["y"], then_branch=then, else_branch=branch(top_k("d", "e", sorted=1))
    )
    inputs = [value("x"), value("c", (), TensorProto.BOOL)]
    k = helper.make_tensor("k", TensorProto.INT64, [1], [2])
    return model_of([choice], inputs, [value("y", (2, 2))], initializer=[k])


def test_standard_nodes_are_taken_with_the_standards_defaults(lib, monkeypatch):
    model = branching()
    original = model.SerializeToString()
    assert ow.onnx.run(model, {"x": X, "c": False})[0].tolist() == [[3, 2], [4, 0.5]]
    monkeypatch.setattr("onnx.reference.ops.op_topk.TopK_11._run", None)
    with pytest.raises(ow.InvalidArgumentError, match="evaluator cannot run"):
        ow.onnx.run(model, {"x": X, "c": False})
    assert ow.onnx.run(model, {"x": X, "c": False}, "TopK")[0].tolist() == [[3, 2], [4, 0.5]]
    assert ow.onnx.run(model, {"x": X, "c": True}, ["TopK"])[0].tolist() == [[7, 5], [9, 2]]
    assert model.SerializeToString() == original
    with pytest.raises(ow.NotFoundError, match=r"no op has `onnx_name: Topk`.*'TopK'"):
        ow.onnx.run(model, {"x": X, "c": True}, ["Topk"])


def test_a_node_in_a_function_runs(lib):
    opsets = [helper.make_opsetid("zoo", 1)]
    function = helper.make_function("local", "F", ["x"], ["y"], [ours("Affine", gain=3.0)], opsets)
    model = model_of([helper.make_node("F", ["x"], ["y"], domain="local")], functions=[function])
    assert_same(ow.onnx.run(model, {"x": X}), [3 * X + 1])


def test_a_functions_defaults_hold(lib):
    def function(name, node, referrer, **declared):
        node.attribute.add(name=referrer, ref_attr_name="k", type=onnx.AttributeProto.FLOAT)
        opsets = [helper.make_opsetid(domain, 1) for domain in ("zoo", "local")]
        return helper.make_function("local", name, ["x"], ["y"], [node], opsets, **declared)

    def call(name):
        return helper.make_node(name, ["x"], ["y"], domain="local")

    functions = [
        function("F", ours("Affine"), "gain", attribute_protos=[helper.make_attribute("k", 3.0)]),
        function("G", call("F"), "k", attributes=["k"]),
    ]
    for name in "FG":
        assert_same(ow.onnx.run(model_of([call(name)], functions=functions), {"x": X}), [3 * X + 1])


@pytest.mark.parametrize("turns", [0, 3])
def test_a_loop_without_a_condition_runs_and_stacks(lib, turns):
    going = [value(name, (), TensorProto.BOOL) for name in ("going", "still")]
    nodes = [helper.make_node("Identity", ["going"], ["still"]), ours("Affine", ["a"], ["b"])]
    inputs = [value("turn", (), TensorProto.INT64), going[0], value("a")]
    body = helper.make_graph(nodes, "body", inputs, [going[1], value("b"), value("a")])
    loop = helper.make_node("Loop", ["count", "", "x"], ["y", "all"], body=body)
    count = helper.make_tensor("count", TensorProto.INT64, [], [turns])
    model = model_of([loop], outputs=[value("y"), value("all", None)], initializer=[count])
    steps = np.float32([2**n * (X + 1) - 1 for n in range(turns + 1)])
    assert_same(ow.onnx.run(model, {"x": X}), [steps[-1], steps[:-1]])


def test_an_old_opset_keeps_its_meaning(lib):
    nodes = [ours("Affine", outputs=["a"]), helper.make_node("Softmax", ["a"], ["y"], axis=0)]
    (y,) = ow.onnx.run(model_of(nodes, opset=11), {"x": 0 * X})
    np.testing.assert_allclose(y, np.full((2, 3), 1 / 6))


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (ours("Afine"), r"'y' \(zoo::Afine\).*did you mean 'zoo::Affine'"),
        (helper.make_node("Affine", ["x"], ["y"], domain="a.b"), "`onnx_name: a.b::Affine`"),
        (ours("Affine", gian=1.0), r"attribute gian is unknown \(did you mean 'gain'"),
        (ours("Affine", gain="x"), "attribute gain"),
        (ours("Affine", ["", "x"]), "the required input 'x' is missing"),
        (ours("Affine", ["x"] * 4), "got 4 inputs, but takes 3"),
        (ours("Affine", outputs=["y", "z"]), "got 2 outputs, but has 1"),
        (ours("Above"), "Above: .*rank"),
        (ours("Cut"), "required attribute 'pieces' is missing"),
        (ours("Join", ["x"] * 3), "without the attribute N, 'extra' could be part of a list"),
    ],
)
def test_a_node_that_does_not_fit_is_named(lib, convert, node, cause):
    with pytest.raises(ow.OpError, match=cause):
        ow.onnx.run(model_of([node]), {"x": X})
    with pytest.raises(ow.OpError, match=cause):
        raise ow.OpError(convert(model_of([node]), status=1))


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        ({}, r"nothing is fed to the model's inputs \['x'\]"),
        ({"x": X, "z": X}, r"no input named 'z'; it has \['x'\]"),
        ({"x": X.astype(float)}, "'x' is float64, but must be float32"),
        ({"x": X.T}, r"'x' has shape \[3, 2\], but must be \[n=3, 3\]"),
        ([X], "must be a mapping"),
        ({"x": X}, r"node 'y' \(zoo::Above\): Above: .*x"),
    ],
)
def test_a_wrong_feed_is_named(lib, feeds, cause):
    with pytest.raises(ow.InvalidArgumentError, match=cause):
        ow.onnx.run(model_of([ours("Above")], [value("x", ("n", 3))]), feeds)


def test_a_damaged_model_is_named(lib, convert, tmp_path):
    whole, path = model_of([ours("Affine")]).SerializeToString(), tmp_path / "damaged.onnx"
    for content, cause in (
        (b"", "no graph with an output"),
        (whole[:30], "damaged, cut short"),
        (b"version https://git-lfs.github.com/spec/v1\noid", "Git LFS pointer"),
        (model_of([ours("Affine", ["lost"])]).SerializeToString(), "reads 'lost', which nothing"),
    ):
        path.write_bytes(content)
        with pytest.raises(ow.InvalidArgumentError, match=cause):
            ow.onnx.run(path, {"x": X})
        assert cause in convert(path, status=1)
        assert cause in cli("import", path, "-o", tmp_path / "ops.yaml", status=1)


def test_any_changed_byte_gives_a_result_or_one_of_our_errors(lib):
    whole, rng, refused = branching().SerializeToString(), np.random.default_rng(0), 0
    for at in range(len(whole)):
        model = onnx.ModelProto()
        try:
            model.ParseFromString(whole[:at] + rng.bytes(1) + whole[at + 1 :])
        except Exception:
            continue
        try:
            ow.onnx.run(model, {"x": X, "c": True}, "TopK")
        except ow.OpError:
            refused += 1
    assert refused > 50


def test_the_file_for_atc(convert):
    nodes = [
        ours("Affine", ["x", "", "s"], ["a"], gain=1 / 3, name="x"),
        helper.make_node("Relu", ["a"], ["b"]),
        ours("Hardmax", ["s"], ["c"], third=float("-inf"), count=0),
        ours("Above", ["b"], ["y"]),
    ]
    model, said = convert(model_of(nodes, [value("x", ("n",)), value("s", ()), value("u", None)]))
    affine, _, hardmax, above = model.graph.node
    assert [(x.domain, x.version) for x in model.opset_import] == [("", 18)]
    assert [(node.domain, node.op_type) for node in model.graph.node] == [
        ("", type) for type in ("Affine", "Relu", "ZooHardmax", "Above")
    ]
    assert len({"", "x", *(node.name for node in model.graph.node)}) == 6
    assert attrs_of(affine) == {"gain": [np.float32(1 / 3)], "_opwright_absent_scale": 1}
    assert affine.input[1] in {tensor.name for tensor in model.graph.initializer}
    assert attrs_of(hardmax).items() >= {"T": TensorProto.FLOAT, "count": 0}.items()
    assert attrs_of(hardmax)["third"] == [b"-inf"]
    assert len(above.input) == len(above.output) == 2
    assert all(above.output)
    command = shlex.split(said.splitlines()[-1])
    assert {"atc", "--framework=5", "--input_shape=x:-1;s:;u:-2"} < set(command)
    assert command[2].endswith("/for atc/out.onnx")


def test_an_output_that_is_linked_to_no_input_is_refused(convert):
    nodes = [ours("Affine", ["c"], ["z"]), helper.make_node("Add", ["x", "x"], ["y"])]
    ends = {
        "outputs": [value("y"), value("z")],
        "initializer": [onnx.numpy_helper.from_array(X, "c")],
    }
    assert "output 'z' is linked to no input" in convert(model_of(nodes, **ends), status=1)
    nodes[1].input[1] = "c"
    assert convert(model_of(nodes, **ends))


def test_what_the_parser_would_get_wrong_is_refused(convert):
    text = helper.make_tensor("t", TensorProto.STRING, [1], [b"a\0b"])
    assert "'t' has a string with a NUL" in convert(
        model_of([ours("Affine")], initializer=[text]), status=1
    )
    deep = model_of([ours("Affine")], [value("x", ["n"] * 9)], [value("y", None)])
    assert "'x', whose rank is above 8" in convert(deep, status=1)
    constant = model_of([ours("Affine")], initializer=[onnx.numpy_helper.from_array(X, "x")])
    assert "it has no input" in convert(constant, status=1)


def test_conversion_takes_nodes_in_subgraphs(convert):
    model, _ = convert(branching(), "--take", "TopK")
    taken = attrs_of(model.graph.node[0])["else_branch"].node[0]
    assert (taken.op_type, attrs_of(taken)) == ("Largest", {"axis": -1, "largest": 1})


def test_every_node_that_cannot_be_converted_is_reported(convert, tmp_path):
    nodes = [
        ours("Affine", ["i"], ["a"]),
        helper.make_node("NPUThing", ["a"], ["b"], domain="npu"),
        top_k("y", "z", sorted=0),
    ]
    inputs = [value("x"), value("i", (), TensorProto.INT32), value("k", (1,), TensorProto.INT64)]
    lines = convert(model_of(nodes, inputs), "--take", "TopK", status=1).splitlines()
    causes = ("'x' is int32, but must be float32", "NPUThing): it is no", "sorted is unknown")
    assert [cause in line for cause, line in zip(causes, lines[1:4], strict=True)] == [True] * 3
    nodes[0].input[0] = "x"
    model, _ = convert(model_of(nodes, inputs), "--vendor-ops", "NPUThing")
    assert [node.op_type for node in model.graph.node] == ["Affine", "NPUThing", "TopK"]


@pytest.mark.parametrize(("opset", "wanted"), [(9, 11), (13, 13), (21, 18)])
def test_an_opset_is_brought_into_range(lib, convert, opset, wanted):
    nodes = [ours("Affine", outputs=["a"]), helper.make_node("Identity", ["a"], ["y"])]
    model, _ = convert(model_of(nodes, opset=opset))
    assert [x.version for x in model.opset_import] == [wanted]
    assert_same(ow.onnx.run(model, {"x": X}), [2 * X + 1])


def test_what_opset_18_lacks_is_refused(convert):
    pads = helper.make_tensor("pads", TensorProto.INT64, [4], [0] * 4)
    for node, cause in (
        (helper.make_node("Gelu", ["x"], ["y"]), "Gelu): opset 18 has no such op"),
        (helper.make_node("Pad", ["x", "pads"], ["y"], mode="wrap"), "wrap"),
        (helper.make_node("AveragePool", ["x"], ["y"], kernel_shape=[1], dilations=[2]), "dilat"),
    ):
        model = model_of(
            [node], [value("x", (1, 2, 3))], [value("y", None)], 20, initializer=[pads]
        )
        said = convert(model, status=1)
        assert cause in said
        assert "export it for 18" in said


def test_external_weights_go_along(lib, convert, package, tmp_path):
    weights = onnx.numpy_helper.from_array(np.arange(3, dtype=np.float32), "w")
    nodes = [ours("Affine", ["x", "w"], ["a"]), helper.make_node("Identity", ["a"], ["y"])]
    model, path = model_of(nodes, opset=19, initializer=[weights]), tmp_path / "big.onnx"
    onnx.save(model, path, save_as_external_data=True, location="w.bin", size_threshold=0)
    expected = [2 * X * np.arange(3, dtype=np.float32) + 1]
    assert_same(ow.onnx.run(path, {"x": X}), expected)
    assert "is the model itself" in cli("onnx", path, "--package", package, "-o", path, status=1)
    (tmp_path / "w.bin").rename(tmp_path / "moved")
    assert "w.bin', which does not exist" in convert(path, status=1)
    with pytest.raises(ow.InvalidArgumentError, match="external weights cannot be read"):
        ow.onnx.run(path, {"x": X})
    (tmp_path / "moved").rename(tmp_path / "w.bin")
    convert(path)
    (tmp_path / "w.bin").unlink()
    assert (tmp_path / "for atc/out.onnx.data").stat().st_size == 12
    assert_same(ow.onnx.run(tmp_path / "for atc/out.onnx", {"x": X}), expected)


KERNEL = """
#include "generated/soft_shift.h"
namespace opwright::ops::soft_shift {
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  for (int64_t i = 0; i < args.y.size(); ++i) args.y[i] = args.x0[i] + T(attrs.by);
  return Ok();
}
OPWRIGHT_DEFINE_SOFT_SHIFT
}"""


def test_a_failing_model_is_a_start(tmp_path):
    def shift(*inputs, output, **attrs):
        return helper.make_node("soft_shift", inputs, [output], domain="my.lab", **attrs)

    nodes = [
        shift("x", output="a", by=1),
        helper.make_node("Cast", ["a"], ["b"], to=TensorProto.DOUBLE),
        shift("b", "x", output="y", by=0.5, tags=["p"]),
    ]
    outputs = [value("y", dtype=TensorProto.DOUBLE)]
    onnx.save(model_of(nodes, outputs=outputs, value_info=[value("a")]), tmp_path / "model.onnx")
    with pytest.raises(NotImplementedError):
        ReferenceEvaluator(str(tmp_path / "model.onnx"))
    cli("import", "model.onnx", "-o", "ops.yaml", cwd=tmp_path)
    registry = tmp_path / "ops.yaml"
    seen = {"doc": "In the model it is [2, 3]."}
    assert yaml.safe_load(registry.read_text())["ops"] == {
        "SoftShift": {
            "onnx_name": "my.lab::soft_shift",
            "types": {"T": ["float32", "float64"]},
            "inputs": {"x0": {"type": "T", **seen}, "x1": {"type": "optional float32", **seen}},
            "attrs": {"by": "float", "tags": "optional list[string]"},
            "outputs": {"y": {"type": "T", **seen}},
            "kernel": False,
        }
    }
    edit(registry, "type: T\n", "type: T[*dims]\n")
    edit(registry, "kernel: false", "")
    (tmp_path / "aicpu_kernels").mkdir()
    (tmp_path / "aicpu_kernels/soft_shift.cc").write_text(KERNEL)
    ow.load(tmp_path, progress=False)
    assert_same(ow.onnx.run(tmp_path / "model.onnx", {"x": X}), [X + 1.5])
    cli("package", "--source-only", "-o", "package", cwd=tmp_path)
    cli("onnx", "model.onnx", "--package", "package", "-o", "out.onnx", cwd=tmp_path)
    assert onnx.load(tmp_path / "out.onnx").graph.node[0].op_type == "SoftShift"
