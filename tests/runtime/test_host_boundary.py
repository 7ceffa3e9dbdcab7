"""What a kernel library needs of its host and of InferShape, and what it does without them."""

import os
import shutil

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same, write
from opwright import _native
from opwright.runtime import plans
from opwright.runtime.binding import bind
from opwright.runtime.calling import recipe
from opwright.runtime.library import BUILTIN_PATH, builtin
from opwright.runtime.state import SharedState

FIXED = "FixedUnigramCandidateSampler"
ATTRS = {"num_true": 1, "num_sampled": 9, "unique": False, "range_max": 500, "seed": 3}
LABELS = np.array([[7]])


def test_a_library_of_another_version_gets_a_clear_message(tmp_path):
    source = """
        struct Library { unsigned version; };
        extern "C" [[gnu::visibility("default")]] const Library* opwright_connect(unsigned, void*) {
          static const Library library{999};
          return &library;
        }
    """
    with pytest.raises(ow.UnimplementedError, match=r"version 999 of the host.*build it again"):
        ow.load(sources=[write(tmp_path, {"other.cc": source})])


def test_the_kind_of_an_error_is_not_read_from_its_text():
    with pytest.raises(ow.InvalidArgumentError, match="NotFound: Internal: x"):
        ow.ops.check_numerics([np.nan], "NotFound: Internal: x")


def test_a_launch_with_no_infer_shape_shares_the_stream_and_sees_its_attributes():
    stated = [
        ow.TensorSpec(*spec) for spec in (("int64", [9]), ("float32", [1, 1]), ("float32", [9]))
    ]
    for weights in (np.arange(500), np.arange(500)[::-1]):
        attrs = ATTRS | {"unigrams": weights}
        expected = getattr(ow.ops, FIXED)(**attrs)
        for outputs in (stated, None, stated):
            assert_same(ow.execute(FIXED, 3, [LABELS], attrs, outputs=outputs), expected(LABELS))


def test_a_library_that_no_host_has_connected(tmp_path):
    library = _native.Library.load(os.fsencode(shutil.copy(BUILTIN_PATH, tmp_path)), connect=False)

    def bare(op, attrs, *inputs):
        binding = bind(builtin().find(op), attrs)
        hosted = recipe(SharedState(binding))
        plan = _native.Plan(library, plans.encode(binding, binding.group(inputs), True), None)
        launch = hosted._replace(launch_for=lambda x: hosted.launch_for(x)._replace(plan=plan))
        return _native.caller(launch)(*inputs, None)

    attrs = ATTRS | {"unigrams": np.arange(500)}
    expected = getattr(ow.ops, FIXED)(**attrs)
    for _ in range(3):
        assert_same(bare(FIXED, attrs, LABELS), expected(LABELS))
    union = bare("DenseToDenseSetOperation", {"set_operation": "union"}, LABELS, LABELS - 1)
    assert union.result_values.tolist() == [6, 7]


@pytest.mark.parametrize("length", [3, 3000])
def test_short_and_long_attributes_that_differ_only_at_their_end(length):
    for last in (length, length + 9, length):
        boundaries = np.r_[np.arange(length - 1), last]
        assert ow.ops.bucketize([length + 1.0], boundaries) == length - (last > length)


def test_a_list_that_changes_in_place_is_seen():
    boundaries = [float(n) for n in range(100)]
    assert [ow.ops.bucketize([99.5], boundaries) for _ in range(2)] == [100, 100]
    boundaries[-1] = 200.0
    assert ow.ops.bucketize([99.5], boundaries) == 99


def test_a_file_that_has_just_changed_has_no_version_yet(tmp_path):
    path = tmp_path / "words"

    def fresh_version():
        path.write_text("1")
        return _native.file_version(bytes(path))

    # A busy machine may let the tick pass.
    assert None in [fresh_version() for _ in range(20)]
