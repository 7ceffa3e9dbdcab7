"""A classic project's .ini files are read line by line."""

import pytest
from opwright.codegen.classic import read_op_info
from opwright.codegen.diagnostics import SourceError


@pytest.fixture
def read(tmp_path):
    folder = tmp_path / "cpukernel" / "op_info_cfg"
    folder.mkdir(parents=True)

    def read(text):
        (folder / "ops.ini").write_bytes(text.encode())
        return read_op_info(tmp_path)

    return read


def entry(**groups):
    return {"opInfo": {"userDefined": "True"}, **groups}


def test_layout_changes_nothing(read):
    text = "\ufeff# note\r\n[A] ; why\r\ninput0.name = x\r\n  input0.type=DT_INT8\r\n\r\n  [B]\r\n"
    assert read(text) == {"A": entry(input0={"name": "x", "type": "DT_INT8"}), "B": entry()}


def test_repeated_section_replaces_the_first(read):
    assert read("[A]\ninput0.name=x\n[A]\noutput0.name=y\n") == {"A": entry(output0={"name": "y"})}


def test_no_section_name_is_special(read):
    assert read("[DEFAULT]\ninput0.name=x\n[A]\n")["A"] == entry()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[A]\n\nopInfo.engine\n", r"ops\.ini:3:.*expected \[Op\]"),
        ("[A]\nengine=X\n", r"ops\.ini:2:.*group\.key=value"),
        ("\n[A\n", r"ops\.ini:2:.*expected \[Op\]"),
        ("\nopInfo.engine=X\n", r"ops\.ini:2:.*before any"),
    ],
)
def test_malformed_line_is_located(read, text, message):
    with pytest.raises(SourceError, match=message):
        read(text)
