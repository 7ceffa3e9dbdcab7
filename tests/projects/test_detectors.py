"""Each detector finds its planted bug, and passes the mended twin."""

import shlex

import numpy as np
import pytest

import opwright as ow
from helpers import cli, needs, write
from opwright import testing
from opwright.testing import OpSpec
from projects.planted_bugs import BUGS, SANITIZER_BUGS, TARGET_BUGS, project_files


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write(
        tmp_path_factory.mktemp("planted bugs"), project_files(BUGS | SANITIZER_BUGS | TARGET_BUGS)
    )


def replay(finding):
    return cli(*shlex.split(finding.replay)[1:], status=1)


def assert_detected(project, name, bug, **options):
    kind, words, *_ = bug
    report = testing.check(project, name, timeout=2 if kind == "hang" else 60, **options)
    assert [(f.op, f.kind, words in f.message) for f in report.findings] == [(name, kind, True)], (
        str(report)
    )
    if kind != "coverage":
        assert f"[{kind}]" in replay(report.findings[0])
    assert testing.assert_conforms(project, f"{name}Mended", **options).launches > 10


@pytest.mark.parametrize("name", BUGS)
def test_detector(project, name):
    assert_detected(project, name, BUGS[name])


@pytest.mark.parametrize("name", SANITIZER_BUGS)
def test_sanitizers(project, name):
    assert testing.check(project, name).ok
    assert_detected(project, name, SANITIZER_BUGS[name], sanitize=True)


@needs("aarch64-linux-gnu-g++", "qemu-aarch64")
def test_aarch64_is_compared_with_the_host(project):
    assert_detected(project, "CharSign", TARGET_BUGS["CharSign"], target="aarch64")


def test_missing_cross_tools_are_named(project):
    assert "g++-aarch64-linux-gnu qemu-user" in cli(
        "check", project, "--target", "aarch64", env={"PATH": ""}, status=1
    )


def test_the_printed_line_replays_a_finding_until_it_is_mended(project):
    output = cli("check", project, "--ops", "IgnoresBegin", status=1)
    words = shlex.split(output.split("replay: opwright ")[1].splitlines()[0])
    assert "[split]" in cli(*words, status=1)
    assert "ok " in cli(*(word + "Mended" * (word == "IgnoresBegin") for word in words))


def test_samples_and_references(project):
    def kinds(**spec):
        return [
            f.kind
            for f in testing.check(
                project, "CrashesMended", specs={"CrashesMended": OpSpec(**spec)}
            ).findings
        ]

    assert kinds(reference=lambda x, scale: x, samples=[{"x": [1, 2]}]) == []
    assert kinds(reference=lambda x, scale: abs(x)) == ["reference"]
    assert kinds(samples=[{"x": [[1]]}]) == ["refused"]
    with pytest.raises(ow.InvalidArgumentError, match="must be a list of calls"):
        kinds(samples={"x": [1]})
    with pytest.raises(ow.InvalidArgumentError, match="must be an OpSpec"):
        testing.check(project, "CrashesMended", specs={"CrashesMended": abs})


def test_a_classic_project_runs_from_numpy(project):
    lib = ow.load(project)
    assert lib.ops.passes_its_bound_mended(np.int32([5, 6, 7, 8]), scale=2).tolist() == [5, 6]
    assert ow.infer("PassesItsBound", [ow.TensorSpec("int32", (9,))])[0].max_shape == (9,)
    for op, error, message in (
        ("ChangesRank", ow.OpError, "changes the rank"),
        ("Throws", ow.OpError, "left Compute"),
        ("RefusesAll", ow.InvalidArgumentError, "status 1"),
    ):
        with pytest.raises(error, match=message):
            lib.execute(op, inputs=[[1, 2]])


def test_bare_sources_need_stated_outputs(project):
    source = project / "cpukernel" / "impl" / "all.cc"
    lib, outputs = ow.load(source), [ow.TensorSpec("int32", (2,))]
    assert lib.execute("CrashesMended", inputs=[[1, 2]], outputs=outputs)[0].tolist() == [1, 2]
    assert "[1 2]" in cli(
        "run", "CrashesMended", "--source", source, "-i", "x=[1, 2]", "--output", "int32[2]"
    )
    with pytest.raises(ow.InvalidArgumentError, match="state its outputs"):
        lib.execute("CrashesMended", inputs=[[1, 2]])
    assert [f.kind for f in testing.check(source, "PastTheEnd").findings] == ["coverage"]
    specs = {"PastTheEnd": OpSpec([{"inputs": [[1, 2]], "outputs": outputs}])}
    assert [f.kind for f in testing.check(source, "PastTheEnd", specs=specs).findings] == [
        "overrun"
    ]


def registry_kernel(name, body):
    return f"""#include "generated/{name}.h"
        #include <algorithm>
        namespace opwright::ops::{name} {{
        template <class T> Status Run(const Attrs&, const Args<T>& args) {{ {body} return Ok(); }}
        OPWRIGHT_DEFINE_{name.upper()}
        }}"""


def test_faults_in_registry_kernels(tmp_path):
    fill = "for (T& y : args.y.Allocate(args.n)) y = 1;"
    bodies = {
        "sound": (fill, []),
        "greedy": ("args.y.Allocate(args.n + 1);", ["shape"]),
        "forgetful": ("", ["shape"]),
        "fickle": ("static T calls = 0;" + fill.replace("= 1", "= ++calls"), ["unrepeatable"]),
        "throwing": (fill + "if (args.n == 1) throw 3;", ["exception"]),
        "partial": ('if (sizeof(T) == 8) return InvalidArgument("no");' + fill, ["coverage"]),
        "splitting": (
            (
                "const auto y = args.y.Allocate(args.n); ParallelFor(args.n, 1 << 20, "
                "[&](int64_t b, int64_t e) { std::fill(&y[b], &y[e], b); });"
            ),
            ["split"],
        ),
    }
    declaration = (
        "{types: {T: [int32, int64]}, inputs: {x: 'T[n]'}, bounded: {k: n}, outputs: {y: "
        "'T[k]'}, require: {never_false: n >= 0, short: n < 30000}}"
    )
    registry = "schema: 1\nops:\n" + "".join(
        f"  {name.title()}: {declaration}\n" for name in bodies
    )
    write(
        tmp_path,
        {"ops.yaml": registry}
        | {
            f"aicpu_kernels/{name}.cc": registry_kernel(name, body)
            for name, (body, _) in bodies.items()
        },
    )
    report = testing.check(tmp_path)
    assert {op.op.lower(): [f.kind for f in op.findings] for op in report.ops} == {
        name: kinds for name, (_, kinds) in bodies.items()
    }
    assert "preconditions not exercised: never_false" in str(report)
    assert report.ops[0].unexercised == ["never_false"]


def test_a_check_of_nothing_does_not_pass(tmp_path):
    write(tmp_path, {"ops.yaml": "schema: 1\nops:\n  A: {kernel: false}\n"})
    assert "FAILED: 0 ops, 0 launches" in cli("check", tmp_path, status=1)
