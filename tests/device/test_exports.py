"""Exports, mappings and InferShape, for what GE's parser and runtime would get wrong."""

import json
import re

import numpy as np
import pytest

import opwright as ow
from device.test_package import CLASSIC, INI, INI_FILE, refusal, source_tree
from helpers import cli, exported, on_the_simulator, run, write

REGISTRY = """
    schema: 1
    name: awkward
    ops:
      Gaps:
        types: {T: [int32, float32]}
        inputs:
          first: optional int8[1]
          x: T[*dims]
          scale: optional T[] = 2
          middle: optional T[]
          last: optional T[]
        outputs: {y: "int32[4]"}
      Lists:
        tensorflow_name: 'Tf>"Lists'
        inputs: {x: "int32[*dims]"}
        attrs:
          axes: list[int] = [1, 2]
          weights: list[float]
          data_format: string = rows
          kernelSo: int = 3
        outputs: {y: "int32[4]"}
      Unique:
        inputs: {x: "int32[*dims]"}
        outputs: {y: "int32[4]"}
      Tail:
        inputs: {xs: "N * int32[n]", last: "optional int32[]"}
        attrs: {N: {type: int, min: 1}}
        outputs: {y: "int32[4]"}
"""
RESULTS = {
    "tail": "int(args.xs.size()), bool(args.last), 0, 0",
    "gaps": "bool(args.first), int(args.scale()), bool(args.middle), bool(args.last)",
    "lists": "int(attrs.axes.size()), int(attrs.weights.size()), "
    "int(attrs.data_format.size()), int(attrs.kernelSo)",
    "unique": "0, 0, 0, 0",
}


def kernel(name):
    head, arguments = ("", "Args") if name != "gaps" else ("template <class T>", "Args<T>")
    return f"""
        #include "generated/{name}.h"
        namespace opwright::ops::{name} {{
        {head} Status Run([[maybe_unused]] const Attrs& attrs, const {arguments}& args) {{
          int at = 0;
          for (int value : std::initializer_list<int>{{{RESULTS[name]}}}) args.y[at++] = value;
          return Ok();
        }}
        OPWRIGHT_DEFINE_{name.upper()}
        }}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("awkward"), {"ops.yaml": REGISTRY})
    shared = tmp_path_factory.mktemp("shared")
    write(shared, {"unique.cc": kernel("unique")})
    write(folder, {f"aicpu_kernels/{name}.cc": kernel(name) for name in ("gaps", "lists", "tail")})
    (folder / "aicpu_kernels/linked").symlink_to(shared)
    (shared / "circle").symlink_to(shared)
    return folder


@pytest.fixture(scope="module")
def lib(project):
    return ow.load(project, progress=False)


@pytest.fixture(scope="module")
def tree(project, lib, tmp_path_factory):
    return source_tree(tmp_path_factory.mktemp("tree"), project)


@pytest.fixture
def g():
    return ow.Graph()


def attrs_of(node):
    return {entry.key: entry.value for entry in node.attr}


def op_info(tree):
    return json.loads((tree / "op_proto/cust_aicpu_kernel.json").read_text())


def test_a_skipped_input_has_its_place_filled(lib, g, tree, tmp_path):
    y = lib.ops.gaps(g.input("x", "float32", (None,)), middle=1.0, name="node")
    nodes = exported(g, tmp_path, {"y": y}, package=tree)
    first, x, scale, middle, _ = nodes["node"].input
    assert (x, nodes[first].op, nodes[scale].op, nodes[middle].op) == ("x", *["Const"] * 3)
    assert attrs_of(nodes[scale])["dtype"] == attrs_of(nodes["x"])["dtype"]
    marks = {name for name in attrs_of(nodes["node"]) if name.startswith("_")}
    assert marks == {f"_opwright_absent_{name}" for name in ("first", "scale", "last")}
    assert "optionalInputPlaceholder" not in op_info(tree)["Gaps"]["opInfo"]


def test_the_last_inputs_are_filled_too(lib, g, tree, tmp_path):
    x = g.input("x", "int32", (2,))
    outputs = {"a": lib.ops.tail([x, x], name="tail"), "b": lib.ops.gaps(x, [1], 2, name="gaps")}
    nodes = exported(g, tmp_path, outputs, package=tree)
    assert [nodes[name].op for name in nodes["tail"].input] == [*["Placeholder"] * 2, "Const"]
    assert "_opwright_absent_last" in attrs_of(nodes["tail"])
    assert len(nodes["gaps"].input) == 5


def test_a_packaged_node_that_outputs_strings_is_refused(g, tmp_path):
    tree = source_tree(tmp_path / "tree", "--ops", "DenseToDenseSetOperation")
    words = g.input("words", "string", (2, 3))
    outputs = {"y": ow.ops.dense_to_dense_set_operation(words, words, "union").result_values}
    assert exported(g, tmp_path, outputs)
    with pytest.raises(ow.InvalidArgumentError, match="outputs strings, for which a device"):
        exported(g, tmp_path, outputs, package=tree)


def test_absent_inputs_are_left_out_of_a_launch_and_scalars_are_present(lib):
    x = np.int32([1])
    assert lib.ops.gaps(x, last=5).tolist() == [0, 2, 0, 1]
    assert lib.ops.gaps(x, first=np.int8([1]), scale=7, middle=5).tolist() == [1, 7, 1, 0]


def test_taken_attribute_names_are_renamed(lib, g, tree, tmp_path):
    prototype = (tree / "op_proto/lists.h").read_text()
    assert re.findall(r"\.ATTR\((\w+)", prototype)[1:] == ["data_format_value", "kernelSo_value"]
    assert lib.ops.lists([1], weights=[], data_format="NCHW_", kernelSo=9).tolist() == [2, 0, 5, 9]
    y = lib.ops.lists(g.input("x", "int32", (1,)), weights=[], axes=[], name="node")
    node = exported(g, tmp_path, {"y": y}, package=tree)["node"]
    assert {"data_format_value", "kernelSo_value", "_opwright_empty_axes"} < attrs_of(node).keys()
    assert not {"data_format", "kernelSo"} & attrs_of(node).keys()
    assert node.op == 'Tf>"Lists'
    assert r'.OriginOpType("Tf>\"Lists")' in (tree / "op_proto/tensorflow/mapping.cc").read_text()


def test_a_name_that_must_stay_overwritten_is_refused(tmp_path):
    registry = "schema: 1\nops:\n  A: {attrs: {a: {type: int, ge: {name: funcName}}}}\n"
    write(tmp_path, {"ops.yaml": registry, "aicpu_kernels/a.cc": ""})
    assert "GE overwrites an attribute that is named 'funcName'" in refusal(tmp_path, tmp_path)


def test_an_unknown_rank_is_written_as_its_reader_takes_it(lib, g, tree, tmp_path):
    def shape(output, **options):
        found = attrs_of(exported(g, tmp_path, {"y": output}, **options)["x"])["shape"].shape
        return found.unknown_rank, [dim.size for dim in found.dim]

    x = g.input("x", "int32")
    own, builtin = lib.ops.unique(x), ow.ops.identity(x)
    assert shape(own) == shape(own, package=tree) == (False, [-2])
    assert shape(builtin, package=tree, vendor_ops=["Identity"]) == (False, [-2])
    assert shape(builtin) == (True, [])


def test_a_dynamic_node_above_rank_8_is_refused(lib, g, tmp_path):
    for name, dims in (("static", [1] * 9), ("shallow", [None] * 8)):
        assert exported(g, tmp_path, {"y": lib.ops.unique(g.input(name, "int32", dims))})
    y = lib.ops.unique(g.input("deep", "int32", [None] + [1] * 8))
    with pytest.raises(ow.InvalidArgumentError, match="'deep', whose rank is above 8"):
        exported(g, tmp_path, {"y": y})


def test_an_op_that_no_package_holds_is_refused(lib, g, tree, tmp_path):
    x = g.input("x", "int32", (4,))
    outputs = {"y": ow.ops.add(lib.ops.unique(x, name="own"), x, name="sum")}
    with pytest.raises(
        ow.InvalidArgumentError, match=r"Add is in no package.*vendor_ops=\['Add'\]"
    ):
        exported(g, tmp_path, outputs, package=tree)
    assert not (tmp_path / "model.pb").exists()
    assert exported(g, tmp_path, outputs, package=tree, vendor_ops=["Add"])["sum"].op == "Add"
    cli("package", "--ops", "Add", "--source-only", "-o", "other", cwd=tmp_path)
    nodes = exported(g, tmp_path, outputs, package=[tree, tmp_path / "other"])
    assert (nodes["own"].op, nodes["sum"].op) == ("AwkwardUnique", "OpwrightAdd")


def test_a_vendors_name_is_prefixed_unasked(project, lib, tmp_path):
    said = cli("package", project, "--source-only", "-o", tmp_path / "tree")
    assert "Unique is packaged as AwkwardUnique, since the vendor has" in said
    assert list(op_info(tmp_path / "tree")) == ["Gaps", "Lists", "AwkwardUnique", "Tail"]
    said = refusal(tmp_path / "tree", "--ops", "Add", "--prefix", "Sparse", "--source-only")
    assert "the vendor has SparseAdd too" in said


def test_a_replaced_op_is_not_folded(tmp_path):
    info = op_info(source_tree(tmp_path, "--ops", "SetSize,Add", "--replace-builtin", "SetSize"))
    flags = {name: entry["opInfo"].get("opsFlag") for name, entry in info.items()}
    assert flags == {"SetSize": "OPS_FLAG_CLOSE", "OpwrightAdd": None}


def test_each_package_has_a_kernel_library_of_its_own(tmp_path):
    def library(folder, op, *options):
        files = {name: text.replace("Twice", op) for name, text in CLASSIC.items()}
        write(tmp_path / folder, files | {INI_FILE: INI.replace("Twice", op)})
        tree = source_tree(tmp_path / f"{folder} tree", tmp_path / folder, *options)
        name = op_info(tree)[op]["opInfo"]["kernelSo"]
        assert f"set(KERNEL_FILE {name})" in (tree / "CMakeLists.txt").read_text()
        return name

    assert library("a", "Twice", "--vendor", "acme") == "libacme_cust_aicpu_kernels.so"
    assert library("b", "Twice") != library("c", "Thrice")


def test_a_classic_op_takes_over_a_vendors_only_on_request(tmp_path):
    files = CLASSIC | {INI_FILE: INI}
    project = write(tmp_path / "classic", {k: v.replace("Twice", "Relu") for k, v in files.items()})
    assert "pass --replace-builtin Relu" in refusal(tmp_path, project, "--source-only")
    tree = source_tree(tmp_path / "tree", project, "--replace-builtin", "Relu")
    assert op_info(tree)["Relu"]["opInfo"]["opsFlag"] == "OPS_FLAG_CLOSE"


def test_a_linked_folder_is_built_and_packaged(lib, tree, project):
    assert lib.ops.unique([1]).tolist() == [0, 0, 0, 0]
    packaged = (tree / "aicpu_kernels").rglob("unique.cc")
    assert [path.parent.name for path in packaged if "generated" not in path.parts] == ["linked"]
    assert not (project / "aicpu_kernels/unique.cc").exists()


def test_a_classic_node_that_the_parser_would_change_is_refused(g, tmp_path):
    prototype = """
        #include "graph/operator_reg.h"
        namespace ge {
        REG_OP(Old)
            .OPTIONAL_INPUT(a, TensorType({DT_INT32}))
            .INPUT(x, TensorType({DT_INT32}))
            .OUTPUT(y, TensorType({DT_INT32}))
            .ATTR(axes, ListInt, {1})
            .OP_END_FACTORY_REG(Old)
        }"""
    inference = """#include "old.h"
        namespace ge { COMMON_INFER_FUNC_REG(Old, ELMTWISE_INFER_SHAPEANDTYPE("x", "y")); }"""
    body = """#include "cpu_kernel.h"
        namespace aicpu {
        struct Old : CpuKernel { uint32_t Compute(CpuKernelContext&) override { return 0; } };
        const char* kOld = "Old";
        REGISTER_CPU_KERNEL(kOld, Old);
        }"""
    files = {"op_proto/old.h": prototype, "op_proto/old.cc": inference, "cpukernel/impl/a.cc": body}
    old, x = (
        ow.load(write(tmp_path, files), progress=False).raw_ops.Old,
        g.input("x", "int32", (1,)),
    )
    assert exported(g, tmp_path, {"y": old(a=x, x=x)})
    for arguments, cause in (({}, "cannot skip an input"), ({"a": x, "axes": []}, "an empty list")):
        with pytest.raises(ow.InvalidArgumentError, match=cause):
            exported(g, tmp_path, {"y": old(x=x, **arguments)})


PROBE = """
    #include <iostream>
    #include "ge/operator_state.h"
    #include "runtime/library.h"
    #include "tensorflow/mapping.cc"

    using Dims = std::vector<int64_t>;

    void Map(bool marked) {
      ge::Operator from("node", "Lists"), to("node", "Lists");
      to.SetAttr("axes", Dims{1, 2});
      from.SetAttr("data_format", "columns");
      if (marked) from.SetAttr("_opwright_empty_axes", true);
      if (!marked) from.SetAttr("weights", std::vector<float>{1});
      domi::ParseLists(from, to);
      Dims axes;
      std::vector<float> weights;
      std::string format;
      std::cout << (to.GetAttr("axes", axes) | to.GetAttr("weights", weights) |
                    to.GetAttr("data_format_value", format))
                << " " << axes.size() << " " << weights.size() << " " << format << std::endl;
    }

    // As GE does: with no host of ours. `first` is a filler, or else is not connected.
    void Infer(const opwright::sim::Library& library, const Dims& x, bool filled, bool marked) {
      ge::Operator op = library.Find("Gaps").create_operator();
      op.UpdateInputDesc("x", ge::TensorDesc(ge::Shape(x), ge::FORMAT_ND, ge::DT_INT32));
      op.state().inputs[0].tensors.resize(filled);
      op.SetAttr("_opwright_absent_first", filled).SetAttr("_aicpu_unknown_shape", marked);
      if (library.Find("Gaps").infer_shape(op) == ge::GRAPH_SUCCESS) std::cout << "ok" << std::endl;
    }

    int main(int, char** paths) {
      Map(true);
      Map(false);
      const auto& library = opwright::sim::Library::Load(paths[1], /*connect=*/false);
      Infer(library, {3}, false, false);
      Infer(library, {-1}, true, false);
      Infer(library, {-1}, false, false);
      Infer(library, Dims(9, 1), true, false);
      Infer(library, Dims(9, 1), true, true);
    }
"""


def test_the_mapping_and_infer_shape_as_ge_calls_them(lib, tree, tmp_path):
    source = write(tmp_path, {"probe.cc": PROBE}) / "probe.cc"
    lines = run(on_the_simulator(source, tmp_path / "probe", f"-I{tree}/op_proto"), lib.path)
    expected = [
        *("0 0 0 columns", "0 2 1 columns", "ok", "ok", "'first' is left out before"),
        *("ok", "'x' has a rank above 8"),
    ]
    assert [part in line for part, line in zip(expected, lines.splitlines(), strict=True)] == [
        True
    ] * 7
