import inspect

import numpy as np
import pytest

import opwright as ow
from helpers import python
from opwright import TensorSpec as Spec

X = np.array([1, 2], np.int32)
SAMPLER = {"num_true": 2, "num_sampled": 5, "unique": True, "range_max": 10}


@pytest.mark.parametrize(
    "attrs",
    [("T", np.int32, "N", 2), [b"N", 2], {"T": "int32"}, {"T": np.dtype("i4"), "N": None}, None],
)
@pytest.mark.parametrize("name", ["AddN", b"AddN"])
@pytest.mark.parametrize("count", [1, 5, None])
def test_execute(name, count, attrs):
    assert [result.tolist() for result in ow.execute(name, count, inputs=[X, X], attrs=attrs)] == [
        [2, 4]
    ]


@pytest.mark.parametrize(
    ("op", "count", "inputs", "attrs", "message"),
    [
        ("AddN", 0, [X], None, "num_outputs is 0, but it has 1"),
        ("AddN", 1, [X], {"N": 2}, "got 1 inputs, but takes 2"),
        ("AddN", 1, X, None, "inputs must be a list"),
        ("AddN", 1, [X], ("N",), "names and values in turn"),
        ("AddN", 1, [X], ("N", 1, "N", 1), "N is given twice"),
        ("AddN", 1, [X], {"n": 1}, "has no attribute 'n'"),
        (
            "AddN",
            1,
            [X],
            {"T": 3},
            "attribute T is 3, but GE and TensorFlow number dtypes differently.*np.int32",
        ),
        ("AddN", 1, [X], {"T": "float"}, "attribute T is 'float'"),
        ("AddN", 1, [X], {"T": "bool"}, "attribute T is 'bool', but must be one of"),
        ("AddN", 1, [X], {"N": "1"}, "attribute N is '1', but must be an integer"),
        ("AddN", 1, [X], {"N": 1.5}, "attribute N is 1.5"),
        ("AddN", 1, [X], {"N": True}, "attribute N is True"),
        ("AddN", 1, [X], {"N": 2**63}, "must fit in int64"),
        ("Add", 1, [X], None, "got 1 inputs, but takes 2"),
        ("Cast", 1, [X], None, "required attribute 'DstT' is missing"),
        (
            "Cast",
            1,
            [X],
            {"DstT": "int8", "Truncate": 1},
            "attribute Truncate is 1, but must be True or False",
        ),
        ("ApproximateEqual", 1, [1.0, 1.0], {"tolerance": "1"}, "attribute tolerance is '1'"),
        ("ApproximateEqual", 1, [1.0, 1.0], {"tolerance": 1e39}, "must fit in float32"),
        ("CheckNumerics", 1, [1.0], {"message": 1}, "attribute message is 1, but must be a string"),
        (
            "Bucketize",
            1,
            [X],
            {"boundaries": 1.0},
            "attribute boundaries is 1.0, but must be a list",
        ),
        ("Bucketize", 1, [X], {"boundaries": "12"}, "attribute boundaries is '12'"),
        ("Bucketize", 1, [X], {"boundaries": [1.0, "2"]}, r"attribute boundaries\[1\] is '2'"),
        ("Bucketize", 1, [X], {"boundaries": [[1.0]]}, r"attribute boundaries\[0\] is \[1.0\]"),
        ("Squeeze", 1, [X], {"squeeze_dims": [0.5]}, r"attribute squeeze_dims\[0\] is 0.5"),
    ],
)
def test_execute_refuses(op, count, inputs, attrs, message):
    with pytest.raises(ow.InvalidArgumentError, match=f"{op}.*{message}") as caught:
        ow.execute(op, count, inputs, attrs)
    assert isinstance(caught.value, ValueError | ow.OpError)


def test_an_unknown_op():
    with pytest.raises(ow.NotFoundError, match="did you mean 'Squeeze'"):
        ow.execute("Sqeeze", 1, [X])


def test_attributes_of_any_numeric_type_name_one_stream():
    def draw(*attrs, **more):
        return ow.ops.fixed_unigram_candidate_sampler([[0]], *attrs, **more)[0].tolist()

    sampler = ow.ops.FixedUnigramCandidateSampler(
        1, 30, False, 3, distortion=0.1, unigrams=[1, 2, 3], seed=4
    )
    results = [
        draw(1, 30, False, 3, distortion=0.1, unigrams=[1, 2, 3], seed=4),
        draw(
            np.int8(1),
            np.array(30),
            np.False_,
            3.0,
            None,
            np.float32(0.1),
            unigrams=np.arange(1, 4),
            seed=np.uint64(4),
        ),
        ow.execute(
            "FixedUnigramCandidateSampler",
            3,
            [[[0]]],
            {
                "num_true": 1,
                "num_sampled": 30,
                "unique": False,
                "range_max": 3,
                "distortion": 0.1,
                "unigrams": (1.0, 2, 3),
                "seed": 4,
            },
        )[0].tolist(),
    ]
    assert results == [sampler([[0]])[0].tolist() for _ in results]


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_list_attribute_that_changes_in_place_is_seen(kind):
    boundaries = kind([1.0, 5.0])
    assert ow.ops.bucketize(3, boundaries) == 1
    boundaries[1] = 2.0
    assert ow.ops.bucketize(3, boundaries) == 2


def test_raw_ops_take_keywords_only():
    kinds = {
        p.kind for p in inspect.signature(ow.raw_ops.DenseToDenseSetOperation).parameters.values()
    }
    assert kinds == {inspect.Parameter.KEYWORD_ONLY}


def test_infer_with_unknown_sizes():
    assert ow.infer("LogUniformCandidateSampler", [Spec("int64", (None, 2))], SAMPLER) == [
        Spec("int64", (5,)),
        Spec("float32", (None, 2)),
        Spec("float32", (5,)),
    ]
    assert ow.infer("LogUniformCandidateSampler", [Spec("int64")], SAMPLER)[1].shape == (None, 2)
    assert ow.infer("LogUniformCandidateSampler", [Spec("int64", (None, 2), (64, 2))], SAMPLER)[
        1
    ].max_shape == (64, 2)
    with pytest.raises(ow.InvalidArgumentError, match="enough_classes"):
        ow.infer("LogUniformCandidateSampler", [Spec("int64")], SAMPLER | {"num_sampled": 11})
    assert ow.infer(
        "AddN", [Spec("int32", (None, 3)), Spec("int32", (2, None)), Spec("int32")]
    ) == [Spec("int32", (2, 3))]
    assert ow.infer("Add", [Spec("int32", (None, 1, None)), Spec("int32", (4, 5))])[0].shape == (
        None,
        4,
        5,
    )
    assert ow.infer("Squeeze", [Spec("int32", (None, 1))])[0].shape is None


def test_infer_gives_bounds():
    def infer(*shapes):
        specs = [
            Spec(dtype, shape)
            for dtype, shape in zip(("int8", "int64", "int8", "int64"), shapes, strict=True)
        ]
        return [
            (spec.shape, spec.max_shape)
            for spec in ow.infer("DenseToSparseSetOperation", specs, {"set_operation": "union"})
        ]

    assert infer((4, 3), (5, 2), (5,), (2,)) == [
        ((None, 2), (17, 2)),
        ((None,), (17,)),
        ((2,), (2,)),
    ]
    assert infer(None, None, None, (3,)) == [
        ((None, 3), (None, 3)),
        ((None,), (None,)),
        ((3,), (3,)),
    ]


def test_infer_reads_constants():
    indices, values = Spec("int64"), Spec("string")
    assert ow.infer("SetSize", [indices, values, Spec("int64", (3,))])[0].shape == (None, None)
    (size,) = ow.infer("SetSize", [indices, values, [4, 7, 9]])
    assert size.shape == (4, 7)
    assert size.dtype == "int32"
    assert size.dtype == np.int32


def test_a_shape_that_depends_on_values_is_inferred_again():
    fill = ow.ops.Fill()
    assert [fill(np.int32([n, 2]), X[0]).shape for n in (1, 3, 3, 0)] == [
        (1, 2),
        (3, 2),
        (3, 2),
        (0, 2),
    ]


def test_import_is_light():
    code = "import sys; print(*sys.modules)"
    loaded = {name.partition(".")[0] for name in python(code).split()} | set(python(code).split())
    assert not loaded & {"tensorflow", "torch", "jinja2", "yaml", "scipy", "opwright.codegen"}


def test_set_num_threads():
    before = ow.get_num_threads()
    x, results = np.arange(400_000).reshape(-1, 10) % 13, []
    for count in (1, 5, before):
        ow.set_num_threads(count)
        results.append(ow.ops.dense_to_dense_set_operation(x, x[::-1], "a-b")[0].tobytes())
    assert len(set(results)) == 1
    for bad in (0, 10**6, "2"):
        with pytest.raises(ow.InvalidArgumentError):
            ow.set_num_threads(bad)


def test_a_long_list_attribute_that_changes_in_place_is_seen():
    boundaries = [float(n) for n in range(200)]
    for _ in range(2):
        assert ow.ops.bucketize([199.5], boundaries) == 200
    boundaries[-1] = 300.0
    assert ow.ops.bucketize([199.5], boundaries) == 199
    boundaries.append(301.0)
    assert ow.ops.bucketize([400.0], boundaries) == 201
