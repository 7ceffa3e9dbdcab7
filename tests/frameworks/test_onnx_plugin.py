"""The generated plug-in, on the simulator's `ge::`, given nodes as GE's parser gives them."""

import json
import math

import numpy as np
import onnx
import pytest
from google.protobuf.text_encoding import CEscape

import opwright as ow
from helpers import cli, on_the_simulator, run, write

PROBE = r"""
    #include <fstream>
    #include <iomanip>
    #include <iostream>
    #include "ge/operator_state.h"
    #include "onnx/mapping.cc"
    #include "runtime/library.h"

    template <class T>
    void Print(const T& value) { std::cout << std::setprecision(9) << value << ' '; }
    void Print(const std::string& text) {
      for (unsigned char byte : text) std::cout << int(byte) << '.';
      std::cout << "; ";
    }
    template <class T>
    void Print(const std::vector<T>& items) { for (const T& item : items) Print(item); }

    template <class T>
    void Show(const ge::Operator& op, const std::string& name, const std::string& kind) {
      T value{};
      if (op.GetAttr(name, value) != ge::GRAPH_SUCCESS) return;
      std::cout << name << '=' << kind << ' ';
      Print(value);
      std::cout << '\n';
    }
    template <class T>
    void ShowBoth(const ge::Operator& op, const std::string& name, const std::string& kind) {
      Show<T>(op, name, kind);
      Show<std::vector<T>>(op, name, kind + 's');
    }

    int main(int, char** words) {
      const std::string type = words[2];
      const auto& library = opwright::sim::Library::Load(words[1], /*connect=*/false);
      ge::Operator from("node", "zoo::1::" + type), to = library.Find(type).create_operator();
      std::string text;
      if (std::getline(std::ifstream(words[3]), text, '\0')) from.SetAttr("attribute", text);
      const std::map<std::string, domi::OpRegistrationData::Parser> parsers = {
          {"Affine", domi::ParseOnnxAffine}, {"Cut", domi::ParseOnnxCut},
          {"Hardmax", domi::ParseOnnxHardmax}, {"Join", domi::ParseOnnxJoin}};
      if (parsers.at(type)(from, to) != domi::SUCCESS) return 1;
      for (const auto& attribute : to.state().attributes) {
        ShowBoth<int64_t>(to, attribute->name, "int");
        ShowBoth<float>(to, attribute->name, "float");
        ShowBoth<bool>(to, attribute->name, "bool");
        ShowBoth<std::string>(to, attribute->name, "text");
        ShowBoth<ge::DataType>(to, attribute->name, "type");
      }
      std::cout << "ports=" << to.GetDynamicInputNum("xs") << ' '
                << to.GetDynamicOutputNum("parts") << "\norigins=";
      for (const auto& name : opwright::OnnxTypes("a::1::B", "C")) Print(name.GetString());
    }
"""


def as_the_parser_writes(node):
    """In proto3, so a zero or an empty value has no key."""
    found = []
    for each in node.attribute:
        values = {
            "f": each.f and f"{each.f:g}",
            "i": each.i,
            "s": CEscape(each.s, as_utf8=False),
            "floats": [x if math.isfinite(x) else None for x in each.floats],
            "ints": list(each.ints),
            "strings": [text.decode(errors="ignore") for text in each.strings],
        }
        found.append(
            {"name": each.name, "type": each.type} | {k: v for k, v in values.items() if v}
        )
    text = json.dumps({"attribute": found}, indent=2, sort_keys=True, ensure_ascii=False)
    return text * bool(found)


@pytest.fixture(scope="module")
def probe(package, tmp_path_factory):
    source = write(tmp_path_factory.mktemp("probe"), {"probe.cc": PROBE}) / "probe.cc"
    library = (package / "op_proto/opwright/onnx").glob("*.cc")
    flags = f"-I{package}/op_proto", "-fsanitize=address,undefined", "-fno-sanitize-recover"
    return on_the_simulator(source, source.with_suffix(""), *flags, *library)


@pytest.fixture
def parse(lib, probe, tmp_path):
    def parse(type, text, status=0):
        (tmp_path / "node.json").write_text(text, "utf-8")
        arguments, env = (
            (lib.path, type, tmp_path / "node.json"),
            {"ASAN_OPTIONS": "detect_leaks=0"},
        )
        said = run(probe, *arguments, status=status, env=env)
        return said if status else dict(x.rstrip().split("=") for x in said.splitlines())

    return parse


@pytest.fixture
def through_the_plugin(package, parse, tmp_path):
    def mapped(type, call):
        graph = ow.Graph()
        output = call(graph.input("x", "float32", (6,)), graph.input("s", "int32", ()))
        graph.export_onnx(tmp_path / "model.onnx", {"y": output})
        cli("onnx", "model.onnx", "--package", package, "-o", "out.onnx", cwd=tmp_path)
        return parse(type, as_the_parser_writes(onnx.load(tmp_path / "out.onnx").graph.node[0]))

    return mapped


def text(*items):
    return " ".join("".join(f"{byte}." for byte in item) + ";" for item in items)


ODD = b"\0\n\t\r'\"\\n\xc3\xa9"
ATTRIBUTES = [
    {
        "count": (-(2**63) + 1, f"int {-(2**63) + 1}"),
        "third": (1 / 3, "float 0.333333343"),
        "flag": (True, "bool 1"),
        "text": (ODD + b"\xff7", f"text {text(ODD + bytes([255]) + b'7')}"),
        "kind": (np.int64, "type 9"),
        "box": ([2, None], "ints 2 -1"),
        "counts": ([0, 2**53 + 1], f"ints 0 {2**53 + 1}"),
        "reals": ([1e-45, -0.0, 3.4028235e38], "floats 1.40129846e-45 -0 3.40282347e+38"),
        "texts": ([ODD, b""], f"texts {text(ODD, b'')}"),
        "kinds": ([bool, np.float64], "types 12 11"),
        "maybe": (4, "int 4"),
    },
    {
        "count": (0, "int 0"),
        "third": (0, "float 0"),
        "flag": (False, "bool 0"),
        "text": ("", "text ;"),
        "box": ([], "ints"),
        "counts": ([], "ints"),
        "reals": ([], "floats"),
        "texts": ([], "texts"),
        "kinds": ([], "types"),
        "maybe": (0, "int 0"),
    },
    {
        "third": (-math.inf, "float -inf"),
        "reals": ([math.nan, 0.1, math.inf], "floats nan 0.100000001 inf"),
        "maybe": (None, None),
    },
]


@pytest.mark.parametrize("attrs", ATTRIBUTES, ids=["odd", "empty", "not_finite"])
def test_every_kind_of_attribute_arrives(lib, through_the_plugin, attrs):
    given = {name: value for name, (value, _) in attrs.items()}
    found = through_the_plugin(
        "Hardmax", lambda _, s: lib.ops.hardmax(s, data_format="COLUMNS", **given)
    )
    assert {name: found.get(name) for name in attrs} == {k: v for k, (_, v) in attrs.items()}
    assert (found["T"], found["data_format_value"]) == ("type 3", f"text {text(b'columns')}")


def test_every_kind_of_port_arrives(lib, through_the_plugin):
    joined = through_the_plugin("Join", lambda x, _: lib.ops.join([x] * 3, 1))
    assert (joined["ports"], joined["_opwright_absent_extra"]) == ("3 0", "bool 1")
    assert through_the_plugin("Cut", lambda x, _: lib.ops.cut(x, 4).rest)["ports"] == "0 4"
    marked = through_the_plugin("Affine", lambda x, _: lib.ops.affine(x, shift=1))
    assert [name for name in marked if name.startswith("_")] == ["_opwright_absent_scale"]


def test_a_node_without_attributes_is_left_to_the_prototype(parse):
    found = parse("Affine", "")
    assert found.keys() == {"ports", "origins"}
    assert found["origins"].split() == ["a::1::B", *(f"ai.onnx::{n}::C" for n in range(11, 19))]


def test_what_would_arrive_changed_is_refused(lib, parse, through_the_plugin):
    def node(**attrs):
        return as_the_parser_writes(onnx.helper.make_node("", [], [], **attrs))

    assert "'gain': the parser has rounded it" in parse("Affine", node(gain=1 / 3), 1)
    assert "'reals': cannot read null" in parse("Hardmax", node(reals=[math.inf]), 1)
    assert "'N': it is missing" in parse("Join", "", 1)
    assert "bad JSON" in parse("Affine", node(gain=[1.0])[:-9], 1)
    with pytest.raises(ow.InvalidArgumentError, match="texts has bytes that are not UTF-8"):
        through_the_plugin("Hardmax", lambda _, s: lib.ops.hardmax(s, texts=[b"\xff"]))


def test_a_standard_ops_name_is_left_to_onnx(package):
    assert '"zoo::1::Hardmax", "ZooHardmax"' in (package / "op_proto/onnx/mapping.cc").read_text()
