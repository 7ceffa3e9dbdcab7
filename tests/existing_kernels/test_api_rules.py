"""A kernel that the vendor's API would fail must not pass on the simulator."""

from pathlib import Path

import pytest

import opwright as ow
from helpers import on_the_simulator, run, write
from opwright.testing import OpSpec, check


def kernel(name, body):
    return f"""
        #include "cpu_kernel.h"
        #include "cpu_kernel_utils.h"
        #include "cust_cpu_utils.h"
        namespace aicpu {{
        struct {name} : CpuKernel {{
          uint32_t Compute(CpuKernelContext& ctx) override {{ {body} return 0; }}
        }};
        static const char* kOp = "{name}";
        REGISTER_CPU_KERNEL(kOp, {name});
        }}"""


def test_the_rules_of_attributes_and_descriptors(tmp_path):
    source = Path(__file__).parent / "kernels" / "api_rules.cc"
    assert run(on_the_simulator(source, tmp_path / "probe")) == "done\n"


def test_two_files_cannot_register_under_one_identifier(tmp_path):
    write(tmp_path, {"a.cc": kernel("A", ""), "b.cc": kernel("B", "")})
    with pytest.raises(ow.errors.BuildError, match=r"multiple definition of .*_kOp"):
        ow.load(sources=[tmp_path], progress=False)


def test_logging_needs_a_context_that_is_not_const(tmp_path):
    body = 'const auto& fixed = ctx; CUST_KERNEL_LOG_ERROR(fixed, "no");'
    with pytest.raises(ow.errors.BuildError, match="qualifier"):
        ow.load(write(tmp_path, {"a.cc": kernel("A", body)}) / "a.cc", progress=False)


def test_an_exception_may_not_leave_a_range_even_if_it_is_caught(tmp_path):
    body = """try {
        CpuKernelUtils::ParallelFor(ctx, 9, 1, [](int64_t, int64_t) { throw 1; });
      } catch (int) {}"""
    source = write(tmp_path, {"a.cc": kernel("A", body)}) / "a.cc"
    (finding,) = check(source, specs={"A": OpSpec([{"inputs": [[1]], "outputs": []}])}).findings
    assert (finding.kind, "left a range" in finding.message) == ("exception", True)
