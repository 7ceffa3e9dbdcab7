"""`gradient:` in the registry, and `opwright check` on it."""

import json
import shutil
from dataclasses import replace

import pytest
from opwright.codegen.diagnostics import SourceError
from opwright.codegen.loader import load_registry, read_declaration
from opwright.codegen.yaml_text import op_yaml, without_docs

from helpers import ROOT, edit, write
from opwright import testing

WITH_GRADIENTS = ["Affine", "Product", "Head", "Above", "Join"]
PAIR = """
    schema: 1
    ops:
      F:
        kernel: false
        inputs: {x: "float32[n]", ids: "int32[n]", w: "optional float32[]"}
        attrs: {eps: float = 1}
        outputs: {y: "float32[n]"}
        gradient: G
      G:
        kernel: false
        inputs: {grad_y: "float32[n]", x_shape: "shape[n]"}
        attrs: {eps: float}
        outputs: {grad_x: "float32[n]"}
"""


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("gradient: G", "gradient: H", "no op is named 'H'"),
        ("x_shape:", "z_shape:", "input 'z_shape' matches nothing; it may be grad_y, ids,"),
        ("grad_y:", "y:", "takes the gradient of no output"),
        ("{eps: float}", "{epsilon: float = 1}", "attribute 'epsilon' matches none"),
        ("{eps: float}", "{eps: int}", "attribute 'eps' must be float"),
        ("grad_x:", "dx:", "output 'dx' matches nothing"),
        ("grad_x:", "grad_ids:", "never a float"),
        ('x_shape: "shape[n]"', 'w: "float32[]"', "'w' must be optional"),
        ('x_shape: "shape[n]"', 'ids: "int64[n]"', "none of the dtypes of 'ids'"),
        ('"shape[n]"', '"float32[1]"', "must have integer dtypes"),
    ],
)
def test_a_name_that_matches_nothing_is_an_error(tmp_path, old, new, cause):
    assert load_registry(write(tmp_path, {"ops.yaml": PAIR})).ops[0].gradient == "G"
    edit(tmp_path / "ops.yaml", old, new)
    with pytest.raises(SourceError, match=f"ops.yaml:8:15: .*{cause}"):
        load_registry(tmp_path)


@pytest.mark.parametrize("folder", [".", "examples/onnx_ops", "tests/frameworks/project"])
def test_the_rules_that_a_fake_kernel_reads_are_the_registrys(folder):
    for op in map(without_docs, load_registry(ROOT / folder).ops):
        read = read_declaration(op_yaml(op))
        assert (read.ports, read.lets, read.bounded) == (op.ports, op.lets, op.bounded)
        assert read.attrs == tuple(
            replace(attr, python_name=None, ge_default=attr.default) for attr in op.attrs
        )


def test_right_gradients_pass(project):
    report = testing.assert_conforms(project, WITH_GRADIENTS, examples=0)
    assert all(op.slopes > 50 for op in report.ops), report


def test_wrong_gradients_are_found(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "zoo", ignore=shutil.ignore_patterns("build"))
    for name, old, new in (
        ("affine", "[i % args.n] += upstream", "[i % args.n] = upstream"),
        ("product", "conjugate(args.b[i])", "args.b[i]"),
        ("head", "args.grad_x.end(), T(0)", "args.grad_x.end(), T(1)"),
        ("above", "args.grad_x[args.places[i]]", "args.grad_x[i]"),
        ("join", "* args.weight()", "* args.weight() * T(0.9)"),
    ):
        edit(copy / f"aicpu_kernels/{name}_grad.cc", old, new)
    findings = testing.check(copy, WITH_GRADIENTS, examples=0).findings
    assert [(each.op, each.kind) for each in findings] == [(x, "gradient") for x in WITH_GRADIENTS]
    assert "AffineGrad gives" in findings[0].message
    assert "for 'scale' at [" in findings[0].message
    assert findings[0].replay.endswith("--ops Affine")
    specs = {"Join": testing.OpSpec(check_gradient=False)}
    assert testing.check(copy, "Join", specs=specs, examples=0).ok


# Each is a dtype, a function of the float x, its declared slope, and whether that is right.
CURVES = {
    "Softplus": ("float32", "std::log(1 + std::exp(x - 10))", "1 / (1 + std::exp(10 - x))", True),
    "Cancelling": ("float32", "(x + 1e5F) - 1e5F", "1", True),
    "Wave": ("float32", "std::sin(30 * x)", "30 * std::cos(30 * x)", True),
    "Stairs": ("float32", "std::round(128 * x) / 128", "0", True),
    "Corners": ("float16", "std::clamp(x, 0.F, 6.F)", "x > 0 && x < 6", True),
    "Coarse": ("bfloat16", "x * x", "2 * x", True),
    "Halved": ("bfloat16", "x * x", "x", False),
    "Flipped": ("float16", "x", "-1", False),
    "Unbounded": ("float32", "std::clamp(x, 0.F, 6.F)", "x > 0", False),
}
CURVE = """
    #include <algorithm>
    #include <cmath>
    #include "generated/{op}.h"
    namespace opwright::ops::{op} {{
    template <class T>
    Status Run(const Attrs&, const Args<T>& args) {{
      for (int64_t i = 0; i < args.n; ++i) {{
        [[maybe_unused]] const float x = float(args.x[i]);
        args.{output}[i] = T(float({value}));
      }}
      return Ok();
    }}
    OPWRIGHT_DEFINE_{macro}
    }}"""


def test_rounding_and_corners_neither_fool_nor_blind_the_check(tmp_path):
    ops, files = {}, {}
    for name, (dtype, function, slope, _) in CURVES.items():
        for op, inputs, output, value in (
            (name, ["x"], "y", function),
            (f"{name}_grad", ["x", "grad_y"], "grad_x", f"float(args.grad_y[i]) * ({slope})"),
        ):
            ports = {"inputs": dict.fromkeys(inputs, "T[n]"), "outputs": {output: "T[n]"}}
            ops[op.replace("_g", "G")] = {"types": {"T": [dtype]}, **ports}
            text = CURVE.format(op=op.lower(), macro=op.upper(), output=output, value=value)
            files[f"aicpu_kernels/{op.lower()}.cc"] = text
        ops[name]["gradient"] = f"{name}Grad"
    write(tmp_path, files | {"ops.yaml": json.dumps({"schema": 1, "ops": ops})})
    reports = testing.check(tmp_path, list(CURVES), examples=0).ops
    assert {x.op: not x.findings for x in reports} == {k: v[-1] for k, v in CURVES.items()}
    assert all(report.slopes for report in reports)
