"""Device code must pass GCC 7.3, the compiler of CANN. OPWRIGHT_GCC7 names its g++."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from opwright.codegen.generate import generate

from generator.test_one_meaning import registry_of, rule_texts
from generator.test_values import FILES
from helpers import ROOT, needs, run, write
from opwright.project.layout import eigen_dir

GCC7 = os.environ.get("OPWRIGHT_GCC7", "")
HEADERS = ROOT / "simulator/include"
KERNELS = ROOT / "aicpu_kernels"

pytestmark = needs(GCC7 or "$OPWRIGHT_GCC7")


def gcc7(source, headers, *options):
    return run(
        *(GCC7, "-std=c++17", "-Wall", "-Wextra", "-Werror", *options, source),
        *("-I", headers, "-I", KERNELS, "-iquote", ROOT / "op_proto", "-isystem", eigen_dir()),
    )


def check_syntax(sources, headers, *options):
    assert sources
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        said = pool.map(lambda source: gcc7(source, headers, "-fsyntax-only", *options), sources)
        assert not "".join(said)


def batched(sources, folder):
    """Generated files as one. The others stay apart, since their private names may clash."""
    generated = [path for path in sources if path.read_text().startswith("// Generated")]
    batch = folder / "generated.cc"
    batch.write_text("".join(f'#include "{path}"\n' for path in generated))
    return [batch, *sorted(set(sources) - set(generated))]


@pytest.fixture
def serial_headers(tmp_path):
    """An SDK that has no ParallelFor."""
    absent = shutil.ignore_patterns("cpu_kernel_utils.h")
    return shutil.copytree(HEADERS, tmp_path / "include", ignore=absent)


def test_the_compiler_is_gcc_7_3():
    assert run(GCC7, "-dumpfullversion").startswith("7.3.")


def test_host_libraries(tmp_path):
    sources = batched(sorted(ROOT.glob("op_proto/**/*.cc")), tmp_path)
    check_syntax(sources, HEADERS, "-D_GLIBCXX_USE_CXX11_ABI=0")


def test_kernels_without_parallel_for(tmp_path, serial_headers):
    check_syntax(batched(sorted(KERNELS.rglob("*.cc")), tmp_path), serial_headers)


@pytest.mark.parametrize("project", ["onnx", "values", "rules"])
def test_every_form_of_rule_and_the_library_that_kernels_use(tmp_path, project):
    if project == "onnx":
        shutil.copytree(ROOT / "examples" / "onnx_ops", tmp_path, dirs_exist_ok=True)
    else:
        write(tmp_path, FILES if project == "values" else {"ops.yaml": registry_of(rule_texts(1))})
    generate(tmp_path)
    own = ("-I", tmp_path / "aicpu_kernels", "-iquote", tmp_path / "op_proto")
    check_syntax(batched(sorted(tmp_path.rglob("*.cc")), tmp_path), HEADERS, *own)


def test_kernels_with_parallel_for(serial_headers):
    # Every other file is the same with either SDK, so the test above covers it.
    wrapper = KERNELS / "opwright/adapter/parallel.cc"
    files = (path for path in KERNELS.rglob("*") if path.suffix in (".cc", ".h"))
    assert [path for path in files if "cpu_kernel_utils.h" in path.read_text()] == [wrapper]

    check_syntax([wrapper], HEADERS)
    call = "CpuKernelUtils::ParallelFor"
    assert call in gcc7(wrapper, HEADERS, "-E")
    assert call not in gcc7(wrapper, serial_headers, "-E")
