import itertools

import numpy as np
import pytest
from scipy import sparse

import opwright as ow
from helpers import python

A, B = [[1, 2, 2], [0, 3, 9]], [[2, 4, 5], [3, 0, 0]]


def forms(rows):
    dense = np.array(rows)
    coordinates = np.argwhere(np.ones(dense.shape))
    yield from (
        rows,
        dense,
        dense.astype(np.uint8),
        dense.astype(np.uint64),
        [set(row) for row in rows],
        list(dense),
    )
    yield np.array([np.array(rows[0] * 2), np.array(rows[1])], object)
    yield ow.SparseTensor(coordinates, dense.ravel().astype(np.int16), dense.shape)
    yield sparse.coo_array((dense.ravel()[::-1], tuple(coordinates[::-1].T)))
    yield sparse.csc_matrix((dense.ravel(), tuple(coordinates.T)))


def test_any_mix_of_forms():
    for a, b in itertools.product(forms(A), forms(B)):
        assert ow.sets.union(a, b).to_list() == [[1, 2, 4, 5], [0, 3, 9]]
        assert ow.sets.intersection(a, b).to_list() == [[2], [0, 3]]
        assert ow.sets.difference(a, b).to_list() == [[1], [9]]
        assert ow.sets.difference(a, b, aminusb=False).to_list() == [[4, 5], []]
        assert ow.sets.size(a).tolist() == [2, 3]


def test_ragged_rows_and_plain_vectors():
    assert ow.sets.union([[1, 2], [3]], [[1], [4]]).to_list() == [[1, 2], [3, 4]]
    assert ow.sets.union([[[], [1]], [[2, 3], []]], [7]).to_list() == [
        [[7], [1, 7]],
        [[2, 3, 7], [7]],
    ]
    both = ow.sets.intersection([1, 2], [2, 3])
    assert (both.to_list(), both.to_dense().tolist(), both.shape) == ([2], [2], (1,))
    assert ow.sets.union(both, np.array([0])).to_list() == [0, 2]
    assert ow.sets.union([], []).to_list() == []
    assert ow.sets.union([[], []], [[], [1]]).to_list() == [[], [1]]
    assert ow.sets.size([5, 5, 6]) == 2
    assert ow.sets.size([[], [1, 1]]).tolist() == [0, 1]


def test_dtypes_widen_and_never_wrap():
    assert ow.sets.union(np.int8([1]), [2]).values.dtype == np.int8
    assert ow.sets.union(np.int8([1]), [300]).to_list() == [1, 300]
    assert ow.sets.union(np.int8([-1]), np.uint8([255])).to_list() == [-1, 255]


def test_strings_come_back_as_they_went_in():
    assert ow.sets.union([["词", "a"], []], [["b"], ["c"]]).to_list() == [["a", "b", "词"], ["c"]]
    assert ow.sets.union(np.array(["a"]), []).to_list() == ["a"]
    assert ow.sets.union([b"\xff", b"a\0"], np.array([b"a"])).to_list() == [b"a", b"a\0", b"\xff"]
    assert ow.sets.difference([["a"], ["b"]], ["a"]).to_dense().tolist() == [[""], ["b"]]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ([1.5], [1], "'a' is float64"),
        ([1], ["a"], "either integers or strings"),
        (3, [1], "'a' is a single value"),
        ([[1], 2], [1], "mixes rows with single values"),
        ([[[1]], [[1], [2]]], [1], "only in its innermost"),
        (np.uint64([2**63]), [1], "cannot represent"),
        ([[1]], [[1], [2]], "has shape"),
    ],
)
def test_refused(a, b, message):
    with pytest.raises(ow.InvalidArgumentError, match=message):
        ow.sets.union(a, b)


def test_sparse_tensor_conversions():
    tensor = ow.SparseTensor([[2, 1], [0, 1], [0, 0]], [7, 5, 0], [3, 2])
    assert tensor.to_dense(-1).tolist() == [[0, 5], [-1, -1], [-1, 7]]
    assert tensor.to_list() == [[0, 5], [], [7]]
    assert tensor.to_scipy().toarray().tolist() == tensor.to_dense().tolist()
    assert (
        ow.sets.size(tensor.to_scipy()).tolist()
        == ow.sets.size(tensor, validate_indices=False).tolist()
        == [2, 0, 1]
    )
    with pytest.raises(ow.InvalidArgumentError, match="outside the shape"):
        ow.SparseTensor([[-1, 0]], [1], [2, 2]).to_dense()
    with pytest.raises(ow.InvalidArgumentError, match=r"must be \[n, rank\]"):
        ow.SparseTensor([[0, 0]], [1, 2], [2, 2])


def test_what_holds_for_an_array_holds_inside_a_list():
    masked = np.ma.array([5, 6], mask=[0, 1])
    for rows in ([masked], [[1], masked], ([np.array([1]), masked],)):
        with pytest.raises(ow.InvalidArgumentError, match="masked"):
            ow.sets.union(rows, [9])
    mixed = [np.int64([-1]), np.uint64([2**53 + 1, 3])]
    assert ow.sets.union(mixed, [3]).to_list() == [[-1, 3], [3, 2**53 + 1]]


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("ragged", [False, True])
def test_a_long_vector_beside_rows(kind, ragged):
    rng = np.random.default_rng(0)
    rows = [list(map(kind, rng.integers(0, 400, n % 4 if ragged else 3))) for n in range(30)]
    vector = list(map(kind, rng.integers(0, 300, 500)))
    for ours, theirs in (
        (ow.sets.union, set.union),
        (ow.sets.intersection, set.intersection),
        (ow.sets.difference, set.difference),
    ):
        assert ours(rows, vector).to_list() == [sorted(theirs({*r}, {*vector})) for r in rows]
        assert ours(vector, rows).to_list() == [sorted(theirs({*vector}, {*r})) for r in rows]


def test_a_vector_is_not_copied_for_each_row():
    python(
        """
        rows, vector = np.zeros((100_000, 4), int), np.arange(50_000)
        assert ow.sets.difference(rows, vector).values.size == 0
        assert ow.sets.intersection(vector, rows).values.size == 100_000
        assert ow.sets.difference(vector, rows, aminusb=False).values.size == 0
        assert ow.sets.union(rows, vector % 2).values.size == 200_000
        """,
        memory=2 << 30,
    )


def test_a_sparse_tensor_of_any_width():
    indices = [[4, 0], [0, 2**62 - 1], [2, 0], [0, 7], [3, 0]]
    assert ow.SparseTensor(indices, [1, 2, 3, 4, 5], [5, 2**62]).to_list() == [
        [4, 2],
        [],
        [3],
        [5],
        [1],
    ]


def test_padding_keeps_its_value_or_is_refused():
    def padded(values, padding):
        return ow.SparseTensor([[0]], values, [2]).to_dense(padding).tolist()

    assert padded([3], -1.0) == [3, -1]
    assert padded([True], 0) == [True, False]
    assert padded(["a"], "longer") == ["a", "longer"]
    assert np.isnan(padded([0.5], np.nan)[1])
    for values, padding in (
        ([3], -0.5),
        (["a"], 0),
        ([3], np.nan),
        (np.uint8([3]), -1),
        (np.float16([1]), 1e9),
    ):
        with pytest.raises(ow.InvalidArgumentError, match="default_value"):
            padded(values, padding)
