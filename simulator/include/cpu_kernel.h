#pragma once

// The SDK's guard, so that a copy of its header that is included later adds nothing.
#define CPU_KERNEL_H

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "cpu_context.h"

namespace aicpu {

class AICPU_VISIBILITY CpuKernel {
 public:
  virtual ~CpuKernel() = default;
  virtual uint32_t Compute(CpuKernelContext& context) = 0;
};

using KERNEL_CREATOR_FUN = std::function<std::shared_ptr<CpuKernel>()>;

// The SDK keeps the first of two kernels for one type. Here that is an error, which names `file`.
AICPU_VISIBILITY bool RegistCpuKernel(const std::string& type, const KERNEL_CREATOR_FUN& create,
                                      const char* file = __builtin_FILE());
// Wins over a plain registration of the same type.
AICPU_VISIBILITY bool RegistCpuKernelV2(const std::string& type, const KERNEL_CREATOR_FUN& create,
                                        const char* file = __builtin_FILE());

template <class T, class... Arguments>
std::shared_ptr<T> MakeShared(Arguments&&... arguments) {
  return std::make_shared<typename std::remove_const<T>::type>(
      std::forward<Arguments>(arguments)...);
}

}  // namespace aicpu

// `type` is an identifier that holds the op's name. As in the SDK, a string literal does not
// compile, and two files that use the same identifier do not link.
#define REGISTER_CPU_KERNEL(type, Kernel) \
  bool opwright_kernel_##type = RegistCpuKernel(type, [] { return MakeShared<Kernel>(); })

#define REGISTER_CPU_KERNELV2(type, Kernel) \
  bool opwright_kernel_v2_##type = RegistCpuKernelV2(type, [] { return MakeShared<Kernel>(); })
