import zipfile

import numpy as np
import pytest

from helpers import ROOT, cli, write
from opwright.cli import main

SAMPLER = [
    "LogUniformCandidateSampler",
    *(
        word
        for pair in (
            "num_true=1",
            "num_sampled=5",
            "unique=true",
            "range_max=10",
            "seed=1",
            "seed2=2",
        )
        for word in ("-a", pair)
    ),
]


@pytest.fixture
def opwright(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(list(arguments)) == status
        return "".join(capsys.readouterr())

    return run


def test_list_and_show(opwright):
    assert "SetSize " in opwright("list")
    shown = opwright("show", "compute_accidental_hits")
    assert "true_classes: int64[batch, num_true]" in shown
    assert "batch * num_true * num_sampled" in shown
    assert "did you mean 'SetSize'" in opwright("show", "SetSze", status=1)


def test_run_with_a_literal_and_with_files(opwright):
    assert "[0 1 8 6 2]" in opwright("run", *SAMPLER, "-i", "true_classes=[[3]]")
    np.save("my labels.npy", np.int32([[3]]))
    opwright("run", *SAMPLER, "-i", "true_classes=my labels.npy", "-o", "out.npz")
    assert np.load("out.npz")["sampled_candidates"].tolist() == [0, 1, 2, 7, 5]


def test_run_with_lists_and_strings(opwright):
    assert "[4 6]" in opwright("run", "AddN", "-i", "inputs=[1, 2]", "-i", "inputs=[3, 4]")
    opwright(
        "run",
        "DenseToDenseSetOperation",
        "-i",
        'set1=[["b"]]',
        "-i",
        "set2=[['a']]",
        "-a",
        "set_operation=union",
        "-o",
        "out.npz",
    )
    assert np.load("out.npz")["result_values"].tolist() == [b"a", b"b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Nope"], "no op named 'Nope'"),
        (["Identity"], "input 'input' is missing"),
        (["Identity", "-i", "inpt=1"], "did you mean 'input'"),
        (["Identity", "-i", "input"], "NAME=VALUE"),
        (["Identity", "-i", "input=absent.npy"], "'absent.npy' does not exist"),
        (["Identity", "-i", "input=[1,"], "neither a .npy file nor a literal"),
        (["Identity", "-i", "input=1", "-a", "x=1"], "no attribute 'x'"),
        ([*SAMPLER, "-i", "true_classes=[[10]]"], "outside 0..9"),
    ],
)
def test_run_explains_mistakes(opwright, arguments, message):
    assert message in opwright("run", *arguments, status=1)


def test_bench_separates_the_kernel_from_the_overhead(opwright):
    lines = opwright("bench", *SAMPLER, "-i", "true_classes=[[3]]").splitlines()[1:]
    times = {line[:19].strip(): float(line.split()[-2]) for line in lines}
    assert times["kernel (Compute)"] > 0
    assert times["kernel (Compute)"] + times["call overhead"] == pytest.approx(
        times["total"], abs=0.02
    )


def test_text_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "ops.yaml").write_text("schema: 1\nops: {Word: {doc: 词}}", "utf-8")
    assert "\\u8bcd" in cli("show", "Word", tmp_path, env={"PYTHONIOENCODING": "ascii"})


@pytest.mark.parametrize(
    "command",
    [
        ["run", "Identity", "-i", "input=[1]", "-o"],
        ["export", "--oplist"],
        ["import", ROOT / "op_proto" / "add.h", "--force", "-o"],
    ],
)
def test_a_command_replaces_only_its_own_kind_of_file(tmp_path, command):
    with zipfile.ZipFile(tmp_path / "report.docx", "w") as archive:
        archive.writestr("document.xml", "<text/>")
    others = {"kernel.cc": '#include "generated/add.h"\n', "ci.yml": "on: push\njobs: {}\n"}
    for path in (write(tmp_path, others) / name for name in (*others, "report.docx")):
        before = path.read_bytes()
        assert "exists and is not" in cli(*command, path, cwd=tmp_path, status=1)
        assert path.read_bytes() == before

    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    for _ in range(2):
        cli(*command, link, cwd=tmp_path)
    assert link.is_symlink()
    assert real.stat().st_size > 0
    assert real.stat().st_mode & 0o777 == 0o600
