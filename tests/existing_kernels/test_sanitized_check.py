"""Sanitizers apply to kernels that come with no registry."""

import numpy as np

import opwright as ow
from opwright.testing import OpSpec, check

SOURCE = """
#include "cpu_kernel.h"
namespace aicpu {
struct Second : CpuKernel {
  uint32_t Compute(CpuKernelContext& context) override {
    *static_cast<int*>(context.Output(0)->GetData()) =
        static_cast<int*>(context.Input(0)->GetData())[1];
    return 0;
  }
};
const char* const kSecond = "Second";
REGISTER_CPU_KERNEL(kSecond, Second);
}
"""


def test_read_past_an_input_is_found(tmp_path):
    source = tmp_path / "second.cc"
    source.write_text(SOURCE)

    def findings(length):
        sample = {"inputs": [np.ones(length, np.int32)], "outputs": [ow.TensorSpec("int32", ())]}
        return check(sources=[source], specs={"Second": OpSpec([sample])}, sanitize=True).findings

    assert findings(2) == []
    [finding] = findings(1)
    assert finding.kind == "sanitizer"
    assert "heap-buffer-overflow" in finding.message
