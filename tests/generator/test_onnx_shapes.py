"""The example registry's shapes, against the outputs of the onnx package's own node tests."""

import shutil
import warnings

import numpy as np
import pytest
from opwright.codegen.loader import load_registry

import opwright as ow
from helpers import ROOT
from opwright.testing.detectors import contradicts

onnx = pytest.importorskip("onnx")

EXAMPLE = ROOT / "examples" / "onnx_ops"
DECLARED = {op.name: op for op in load_registry(EXAMPLE).ops}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    yield ow.load(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("onnx") / "ops"))
    # Some of its names are those of built-in ops, which later tests look up.
    ow.runtime.library.builtin().publish()


@pytest.fixture(scope="module")
def node_tests():
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    return [
        case for case in cases if len(case.model.graph.node) == 1 and "expanded" not in case.name
    ]


def as_array(value):
    is_proto = isinstance(value, onnx.TensorProto)
    return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)


def call_of(case):
    """The node's inputs, its attributes, and its outputs by position."""
    graph, ((inputs, outputs),) = case.model.graph, case.data_sets
    (node,) = graph.node
    values = dict(
        zip((each.name for each in (*graph.input, *graph.output)), (*inputs, *outputs), strict=True)
    )
    attrs = {attr.name: onnx.helper.get_attribute_value(attr) for attr in node.attribute}
    # Before opset 18, a node's outputs said how many there were.
    if node.op_type == "Split" and len(node.input) == 1:
        attrs.setdefault("num_outputs", len(node.output))
    given = [as_array(values[name]) if name else None for name in node.input]
    # What is an input now was an attribute in an earlier opset.
    for position, port in enumerate(DECLARED[node.op_type].inputs):
        if port.name in attrs:
            given += [None] * (position - len(given)) + [np.asarray(attrs.pop(port.name))]
    return given, attrs, [as_array(values[name]) if name else None for name in node.output]


def test_at_least_60_ops_and_no_cpp():
    assert len(DECLARED) >= 60
    assert not any(op.shape_function or op.kernel for op in DECLARED.values())


@pytest.mark.parametrize("name", DECLARED)
def test_shapes_equal_those_of_the_node_tests(library, node_tests, name):
    op, rng = DECLARED[name], np.random.default_rng(0)
    cases = [case for case in node_tests if case.model.graph.node[0].op_type == name]
    assert cases
    for case in cases:
        inputs, attrs, expected = call_of(case)
        exact = library.infer(name, inputs, attrs)
        assert len(exact) >= len(expected), case.name
        for spec, array in zip(exact, expected, strict=False):
            assert array is None or not contradicts(spec, array), (case.name, spec, array.shape)
            assert None not in (spec.max_shape if op.bounded else spec.shape), case.name

        # Less knowledge may give a wider answer, but never another one.
        def hidden(array):
            if array is None or rng.random() < 0.4:
                return array
            dims = [None if rng.random() < 0.4 else size for size in array.shape]
            return ow.TensorSpec(array.dtype, None if rng.random() < 0.2 else dims)

        for _ in range(5):
            try:
                partial = library.infer(name, list(map(hidden, inputs)), attrs)
            except ow.InvalidArgumentError as error:
                if name == "Split" and "number" in str(error):
                    continue
                raise
            for spec, array in zip(partial, expected, strict=False):
                assert array is None or not contradicts(spec, array), (case.name, spec, array.shape)
