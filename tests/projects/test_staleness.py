"""The code that runs is the code in the files, whatever their modification times say."""

import os
import pickle
import shutil

import pytest
from opwright.codegen import generate as generator

import opwright as ow
from helpers import cli, edit, python, write
from opwright.project import tools

KERNEL = """
    #include "generated/answer.h"
    #include "part.h"
    #ifndef OFFSET
    #define OFFSET 0
    #endif
    namespace opwright::ops::answer {
    template <class T>
    Status Run(const Attrs& attrs, const Args<T>& args) {
      args.y() = 1000 + kPart + attrs.step + OFFSET;
      return Ok();
    }
    OPWRIGHT_DEFINE_ANSWER
    }
"""
PROJECT = {
    "ops.yaml": """
        schema: 1
        name: answers
        ops:
          Answer:
            attrs: {step: int = 1, T: "type[int64] = int64"}
            outputs: {y: "T[]"}
    """,
    "aicpu_kernels/family/answer.cc": KERNEL,
    "include/part.h": "constexpr int kPart = 100;\n",
}


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "my ops", PROJECT)


def load(project, **options):
    return ow.load(project, include_dirs=[project / "include"], **options)


def backdated(path, old, new):
    """As `cp -p` leaves it: of the same size, and with its old time."""
    times = path.stat()
    edit(path, old, new)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_files_that_keep_their_times(project, capfd):
    kernel, header = project / "aicpu_kernels/family/answer.cc", project / "include/part.h"
    assert load(project).ops.answer() == 1101
    for path, old, new, expected in (
        (kernel, "1000", "2000", 2101),
        (header, "100", "200", 2201),
        (project / "ops.yaml", "int = 1", "int = 2", 2202),
        (project / "python/answers/ops.py", "None = 2", "None = 7", 2202),
    ):
        backdated(path, old, new)
        assert load(project).ops.answer() == expected

    backdated(header, "200", "2x0")
    for _ in range(2):
        with pytest.raises(ow.BuildError, match="x0"):
            load(project)
    backdated(header, "2x0", "300")
    assert load(project).ops.answer() == 2302

    # A header beside the kernel is found before that of an include folder.
    shadow = write(project, {"aicpu_kernels/family/part.h": "constexpr int kPart = 400;\n"})
    assert load(project).ops.answer() == 2402
    (shadow / "aicpu_kernels/family/part.h").unlink()
    assert load(project).ops.answer() == 2302
    capfd.readouterr()
    load(project)
    assert capfd.readouterr().err == ""


def test_files_that_are_saved_during_a_build(project, monkeypatch):
    def then_edit(module, name, *change):
        real = getattr(module, name)

        def wrapper(*arguments, **options):
            result = real(*arguments, **options)
            monkeypatch.undo()
            backdated(*change)
            return result

        monkeypatch.setattr(module, name, wrapper)

    then_edit(generator, "generate", project / "ops.yaml", "int = 1", "int = 2")
    assert [load(project).ops.answer() for _ in range(2)] == [1101, 1102]
    edit(project / "include/part.h", "100", "200")
    then_edit(tools, "run", project / "include/part.h", "200", "300")
    assert [load(project).ops.answer() for _ in range(2)] == [1202, 1302]


def test_a_source_that_changes_while_it_is_out_of_the_build(project, tmp_path):
    extra = write(tmp_path, {"extra.cc": "int Extra() { return 1; }\n"}) / "extra.cc"
    load(project, sources=[extra])
    edit(project / "include/part.h", "100", "200")
    load(project)
    backdated(extra, "1", "x")
    with pytest.raises(ow.BuildError, match=r"extra\.cc:1"):
        load(project, sources=[extra])


def test_a_header_that_a_kernel_only_asks_for(project):
    probe = '#if __has_include("more/offset.h")\n#include "more/offset.h"\n#endif\n#ifndef OFFSET'
    edit(project / "aicpu_kernels/family/answer.cc", "#ifndef OFFSET", probe)
    assert load(project).ops.answer() == 1101
    write(project, {"include/more/offset.h": "#define OFFSET 20\n"})
    assert load(project).ops.answer() == 1121


def test_a_pickle_takes_no_other_unnamed_project_for_its_own(project, tmp_path):
    edit(project / "ops.yaml", "name: answers\n", "")
    stored = pickle.dumps(load(project).ops.Answer())
    moved = shutil.move(project, tmp_path / "moved")
    other = shutil.copytree(moved, tmp_path / "other")
    edit(other / "aicpu_kernels/family/answer.cc", "1000", "5")
    script = f"""
        import pickle, pytest
        ow.load({str(other)!r}, include_dirs=[{str(other / "include")!r}])
        pytest.raises(ow.NotFoundError, pickle.loads, {stored!r})
        ow.load({str(moved)!r}, include_dirs=[{str(moved / "include")!r}])
        print(pickle.loads({stored!r})())
    """
    assert python(script).splitlines()[-1] == "1101"


@pytest.mark.parametrize(
    "ending", ["OPWRIGHT_DEFINE_ANSWER", "template Status Run(const Attrs&, const Args<int64_t>&);"]
)
def test_a_second_definition_names_both_files(project, ending):
    second = KERNEL.replace("1000", "5").replace("OPWRIGHT_DEFINE_ANSWER", ending)
    write(project, {"aicpu_kernels/answer_old.cc": second})
    output = cli("build", project, "-I", project / "include", status=1).splitlines()[-1]
    assert "is defined in both" in output
    assert f"{project}/aicpu_kernels/answer_old.cc" in output
    assert f"{project}/aicpu_kernels/family/answer.cc" in output
    (project / "aicpu_kernels/answer_old.cc").unlink()
    assert load(project).ops.answer() == 1101


def test_a_second_registration_names_both_files(tmp_path):
    source = """
        #include "cpu_kernel.h"
        namespace aicpu {
        namespace {
        struct Kernel : CpuKernel { uint32_t Compute(CpuKernelContext&) override { return 0; } };
        const char* const kName = "Twice";
        REGISTER_CPU_KERNEL(kName, Kernel);
        }
        }
    """
    write(tmp_path, {"new.cc": source, "old.cc": source})
    for _ in range(2):
        with pytest.raises(
            ow.BuildError, match=r"Twice.* both .*(new|old)\.cc and .*(new|old)\.cc"
        ):
            ow.load(sources=[tmp_path])


def test_a_pickle_keeps_its_options_and_follows_its_project(project, tmp_path):
    op = load(project, defines={"OFFSET": 50}).ops.Answer(step=3)
    stored = pickle.dumps(op)
    assert load(project).ops.answer() == 1101
    assert pickle.loads(stored)() == 1153

    restore, (_, _, name, attrs, *_) = op.__reduce__()
    format_1 = (1, str(project / "ops.yaml"), name, attrs, None)
    assert restore(*format_1)() == 1103
    unpickle = f"import pickle; print(pickle.loads({stored!r})())"
    assert python(unpickle).splitlines()[-1] == "1153"

    moved = shutil.move(project, tmp_path / "moved")
    script = f"""
        import pickle, pytest
        with pytest.raises(ow.NotFoundError, match="load it from where it is"):
            pickle.loads({stored!r})
        ow.load({str(moved)!r}, include_dirs=[{str(moved / "include")!r}])
        print(ow.pickling.restore(*{format_1!r})(), pickle.loads({stored!r})())
    """
    assert python(script).splitlines()[-1] == "1103 1153"


def test_a_projects_own_reader(tmp_path):
    files = {
        "ops.yaml": """
            schema: 1
            ops:
              Total:
                attrs:
                  path: {type: string = "", reader: {function: "io/read.py:numbers", into: items}}
                  items: list[int] = []
                let: {total: sum(items)}
                outputs: {y: "int64[]"}
        """,
        "aicpu_kernels/total.cc": """
            #include "generated/total.h"
            namespace opwright::ops::total {
            Status Run(const Attrs&, const Args& args) { args.y() = args.total; return Ok(); }
            OPWRIGHT_DEFINE_TOTAL
            }
        """,
        "io/read.py": """
            from pathlib import Path
            def numbers(path, attrs):
                return [int(word) for word in Path(path).read_text().split()]
        """,
        "numbers": "1 2 3",
    }
    ops, path = ow.load(write(tmp_path, files)).ops, tmp_path / "numbers"
    bound = ops.Total(path)
    assert [ops.total(path), ops.total(items=[4])] == [6, 4]
    backdated(path, "3", "7")
    assert ops.total(path) == 10
    edit(tmp_path / "io/read.py", "int(word)", "-int(word)")
    assert ops.total(path) == -10
    with pytest.raises(ow.InvalidArgumentError, match="exactly one of items and path"):
        ops.total(path, [1])
    edit(path, "7", "x")
    with pytest.raises(ow.InvalidArgumentError, match=r"path '.*numbers': invalid literal"):
        ops.total(path)
    assert [bound(), pickle.loads(pickle.dumps(bound))()] == [6, 6]
