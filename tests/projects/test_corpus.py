"""With only a declaration and a reference, the default check finds the corpus's bugs."""

import shlex
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

import opwright as ow
from helpers import cli, write
from opwright import testing
from opwright.project.layout import locate
from opwright.testing import OpSpec
from opwright.testing.conformance import Options, Session
from projects import corpus

# A right kernel refuses unsorted edges, which the reference takes too. No case tells the two apart.
UNFOUND = "SearchRefusesEqualEdges"


@pytest.fixture(scope="module")
def project(tmp_path_factory):

    return write(tmp_path_factory.mktemp("corpus"), corpus.project_files())


@pytest.fixture(scope="module")
def examine(project):
    with ExitStack() as stack:
        yield Session(locate(project), Options(specs=corpus.SPECS), stack).examine


def finding_of(report):
    (finding,) = report.findings
    return finding


def spec_of(name, **changes):
    return replace(corpus.SPECS[name], **changes)


@pytest.mark.parametrize("name", corpus.MODULES)
def test_a_right_kernel_passes(examine, name):
    report = examine(name)
    assert not report.findings, str(report)
    assert report.compared > 200


@pytest.mark.parametrize("name", [name for name in corpus.BUGS if name != UNFOUND])
def test_a_bug_gives_one_finding(examine, name):
    assert finding_of(examine(name)).kind != "coverage"


def test_refusals_are_reported(examine):
    assert "call(s) that its rules allow; the last refusal was: " in str(examine(UNFOUND))


@pytest.mark.parametrize(
    ("name", "kind", "smallest"),
    [
        ("UniqueMinusOneSentinel", "reference", "[2] [-1 -1]"),
        ("ArgMaxShortIndex", "reference", "[65537]"),
        ("PeakStartsAtLowestFinite", "reference", "x: float32[1, 1] [[-inf]]"),
        ("ProductTransposedPanelWithoutOffset", "reference", "a: float32[1, 129], b: float32[1, 1"),
        ("RollDividesByZero", "crash", "[0], shift=0, axis=0"),
        ("VarianceSumsNotCleared", "uninitialised", "x: float32[1] [0.], ids: int32[1] [0]"),
        ("ResizeReadsPastRow", "overread", "x: float32[1, 1] [[0.]], size=1"),
        ("MeanShardStartsAtRowStart", "split", "[1, 2]"),
        ("ConvSharedPatch", "race", ""),
    ],
)
def test_a_finding_names_its_cause_at_its_smallest_and_replays(examine, name, kind, smallest):
    finding = finding_of(examine(name))
    assert finding.kind == kind
    assert smallest in finding.message.split("\nwith ")[1]
    words = shlex.split(finding.replay)[1:]
    if kind == "race":
        # The planted race of test_detectors.py is replayed so, in a project that builds faster.
        assert "--sanitize" in words
    else:
        assert f"[{kind}]" in cli(*words, status=1)


def test_a_stale_cache_is_named_as_the_cause(examine):
    finding = finding_of(examine("ResizeStaleTaps"))
    assert finding.kind == "leftover"
    assert finding.replay.startswith("opwright check ")


def test_a_check_is_repeatable_and_examples_buy_more(project):
    def counts(examples):
        options = {"specs": corpus.SPECS, "examples": examples}
        return testing.check(project, "ValuesAbove", **options).ops[0].calls

    assert counts(100) == counts(100) < counts(300) - 150


def test_a_spec_narrows_the_values(examine):
    finite, seen = {"x": (-1e30, 1e30)}, []
    assert not examine("PeakStartsAtLowestFinite", spec_of("RowPeak", values=finite)).findings
    assert examine("PeakStartsAtLeastPositive", spec_of("RowPeak", values=finite)).findings

    def reference(x, threshold):
        seen.append((*x.tolist(), threshold))
        return corpus.SPECS["ValuesAbove"].reference(x, threshold)

    values = {"x": lambda rng, shape, dtype: np.full(shape, 7, dtype), "threshold": (2, 9)}
    assert not examine("ValuesAbove", OpSpec(reference=reference, values=values)).findings
    assert {x for each in seen for x in each[:-1]} == {7}
    assert all(2 <= each[-1] <= 9 for each in seen)


def test_values_for_no_input_are_refused(project):
    with pytest.raises(ow.InvalidArgumentError, match="values for 'xs', which is no input"):
        testing.check(project, specs={"RowPeak": OpSpec(values={"xs": (0, 1)})})


def test_a_spec_may_leave_ties_free(examine):
    def any_tie(actual, expected, x, **_):
        np.testing.assert_array_equal(actual[0], expected[0])
        np.testing.assert_array_equal(np.take_along_axis(x, actual[1], -1), expected[0])

    spec = spec_of("RowTopK", compare=any_tie)
    assert not examine("TopKTiesUnordered", spec).findings
    assert "the spec's comparison" in finding_of(examine("TopKShortPositions", spec)).message


def test_the_report_says_what_was_not_compared(examine):
    assert "no reference, so no value was checked" in str(examine("RowPeak", OpSpec()))

    def only_forwards(x, reverse):
        assert not reverse, "forwards only"
        return np.cumprod(x, 1)

    report = examine("RunningProduct", OpSpec(reference=only_forwards))
    assert 0 < report.compared < report.calls
    assert f"raised for {report.calls - report.compared} of {report.calls} calls" in str(report)
    never = OpSpec(reference=lambda x: 1 / 0)
    assert "ZeroDivisionError" in finding_of(examine("RowPeak", never)).message


def test_the_report_says_what_was_not_reached(tmp_path):
    kernel = """
        #include "generated/picky.h"
        namespace opwright::ops::picky {
        Status Run(const Attrs& attrs, const Args& args) {
          if (attrs.mode == ModeChoice::kB || attrs.step < 0 || args.bias || args.x.rank() == 3) {
            return InvalidArgument("no");
          }
          args.y() = 0;
          return Ok();
        }
        OPWRIGHT_DEFINE_PICKY
        }"""
    registry = """
        schema: 1
        ops:
          Picky:
            inputs: {x: "float32[*dims]", bias: "optional float32[]"}
            attrs: {mode: "enum[a, b] = a", step: int = 1}
            outputs: {y: "int32[]"}"""
    write(tmp_path, {"ops.yaml": registry, "aicpu_kernels/picky.cc": kernel})
    unreached = testing.check(tmp_path).ops[0].unreached
    assert {"mode=b", "step < 0", "bias present", "x of rank 3"} < set(unreached)
    assert not {"mode=a", "step > 0", "bias absent", "x of rank 2"} & set(unreached)
