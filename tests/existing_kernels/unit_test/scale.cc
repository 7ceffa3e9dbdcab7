#include "cpu_kernel.h"

namespace aicpu {

class Scale : public CpuKernel {
  uint32_t Compute(CpuKernelContext& context) override {
    const auto* x = static_cast<const float*>(context.Input(0)->GetData());
    auto* y = static_cast<float*>(context.Output(0)->GetData());
    const float factor = context.GetAttr("factor")->GetFloat();
    for (int64_t i = 0; i < context.Input(0)->NumElements(); ++i) y[i] = x[i] * factor;
    return 0;
  }
};

static const char* const kScale = "Scale";
REGISTER_CPU_KERNEL(kScale, Scale);

}  // namespace aicpu
