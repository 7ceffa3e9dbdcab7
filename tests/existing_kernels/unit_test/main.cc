#include <cstdio>

#include "cpu_kernel_register.h"
#include "cpu_nodedef_builder.h"

int main() {
  float x[] = {1, 2, 3};
  float y[3] = {};
  const auto node = aicpu::NodeDefBuilder::CreateNodeDef();
  aicpu::NodeDefBuilder(node.get(), "node", "Scale")
      .Input({"x", aicpu::DT_FLOAT, {3}, x})
      .Output({"y", aicpu::DT_FLOAT, {3}, y})
      .Attr("factor", 1.5F);
  aicpu::CpuKernelContext context(aicpu::HOST);
  if (context.Init(node.get()) != 0) return 1;
  if (aicpu::CpuKernelRegister::Instance().RunCpuKernel(context) != 0) return 2;
  std::printf("%g %g %g", y[0], y[1], y[2]);
}
