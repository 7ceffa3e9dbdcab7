"""What `opwright gen` writes, keeps and removes."""

import json
import signal
import sys

import jsonschema
import pytest
import yaml
from opwright.codegen.generate import generate
from opwright.codegen.loader import load_registry
from opwright.codegen.schema import json_schema

from helpers import ROOT, cli, run, write

REGISTRY = "schema: 1\nops:\n  Keep:\n    doc: One.\n  Drop:\n    doc: Two.\n"


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def project(tmp_path):
    generate(write(tmp_path / "a", {"ops.yaml": REGISTRY}))
    return tmp_path / "a"


def test_the_committed_files_are_current():
    cli("gen", "--check", ROOT)


def test_output_depends_on_the_registry_alone(project, tmp_path):
    other = write(tmp_path / "somewhere else", {"ops.yaml": REGISTRY})
    cli("gen", other / "ops.yaml", env={"PYTHONHASHSEED": "7", "LC_ALL": "C"})
    assert files_in(other) == files_in(project)


def test_only_changed_files_are_touched(project):
    before = {path: path.stat().st_mtime_ns for path in project.rglob("keep*")}
    (project / "ops.yaml").write_text(REGISTRY.replace("Two", "Three"))
    assert "op_proto/drop.h" in generate(project).written
    assert before == {path: path.stat().st_mtime_ns for path in before}
    assert len(before) == 6


def test_check_reports_drift_and_writes_nothing(project):
    (project / "ops.yaml").write_text(REGISTRY.replace("Drop", "Other"))
    before = files_in(project)
    report = cli("gen", "--check", project, status=1)
    assert "out of date: op_proto/other.h" in report
    assert "stale: op_proto/drop.h" in report
    assert files_in(project) == before


def test_a_removed_op_takes_only_its_generated_files(project):
    write(
        project,
        {
            "aicpu_kernels/drop.cc": "mine",
            "op_proto/drop.cc": "mine now",
            "ops.yaml": "schema: 1\nops:\n  Keep:\n",
        },
    )
    generate(project)
    assert sorted(name for name in files_in(project) if "drop" in name) == [
        "aicpu_kernels/drop.cc",
        "op_proto/drop.cc",
    ]


@pytest.mark.parametrize(
    "name", ["op_proto/keep.h", "op_proto/cust_aicpu_kernel.json", "docs/ops.md"]
)
def test_a_hand_written_file_is_never_overwritten(tmp_path, name):
    before = files_in(write(tmp_path, {"ops.yaml": REGISTRY, name: "mine"}))
    assert f"{name}:1:1: this file is hand-written" in cli("gen", tmp_path, status=1)
    assert files_in(tmp_path) == before


def test_the_manifest_cannot_reach_outside(project, tmp_path):
    (tmp_path / "outside.json").write_text("{}")
    with (project / ".opwright-generated").open("a") as manifest:
        manifest.write("../outside.json\nops.yaml\n")
    generate(project)
    assert (tmp_path / "outside.json").exists()
    assert (project / "ops.yaml").exists()


@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_no_half_written_file(project, killed):
    old = files_in(project)
    (project / "ops.yaml").write_text(REGISTRY.replace("Two.", "Long. " * 2000))
    # Past this file size a write fails, and by default the process is also killed.
    code = f"""
import resource, signal, sys
from opwright.cli import main
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
sys.exit(main(["gen"]))
"""
    output = run(
        sys.executable, "-B", "-c", code, cwd=project, status=-signal.SIGXFSZ if killed else 1
    )
    assert killed or "File too large" in output
    between = files_in(project)
    generate(project)
    new = files_in(project)
    assert new.keys() == old.keys()
    assert all(between[name] in (old[name], new[name]) for name in old)


def test_the_schema_accepts_our_registries_and_refuses_mistakes():
    validator = jsonschema.Draft7Validator(json.loads(cli("schema")))
    validator.check_schema(json_schema())
    for name in load_registry(ROOT).files:
        validator.validate(yaml.safe_load((ROOT / name).read_text()))
    for op in (
        {"input": {}},
        {"stateful": "yes"},
        {"types": {"T": ["flaot32"]}},
        {"attrs": {"a": {"min": 1}}},
    ):
        assert not validator.is_valid({"schema": 1, "ops": {"A": op}})


def test_the_descriptor_set_is_that_of_the_proto_file(tmp_path):
    pytest.importorskip("grpc_tools")
    out = f"--descriptor_set_out={tmp_path / 'set'}"
    run(
        sys.executable,
        "-m",
        "grpc_tools.protoc",
        "-I.",
        out,
        "tensorflow.proto",
        cwd=ROOT / "codegen",
    )
    assert (tmp_path / "set").read_bytes() == (ROOT / "codegen" / "tensorflow.binpb").read_bytes()
