#pragma once

// The SDK's guard, so that a copy of its header that is included later adds nothing.
#define AICPU_CUST_CPU_UTILS_H

#include <cstdarg>

#include "cpu_context.h"

namespace aicpu {

// Errors become the message of the Python exception. Set OPWRIGHT_LOG=1 to see every level.
class AICPU_VISIBILITY CustCpuKernelUtils {
 public:
  static void CustLogDebug(CpuKernelContext& context, const char* format, ...);
  static void CustLogInfo(CpuKernelContext& context, const char* format, ...);
  static void CustLogWarning(CpuKernelContext& context, const char* format, ...);
  static void CustLogError(CpuKernelContext& context, const char* format, ...);
};

}  // namespace aicpu

#define OPWRIGHT_CUST_LOG(Level, context, format, ...)                             \
  ::aicpu::CustCpuKernelUtils::CustLog##Level(context, "%s:%d: " format, __FILE__, \
                                              __LINE__, ##__VA_ARGS__)
#define CUST_KERNEL_LOG_DEBUG(...) OPWRIGHT_CUST_LOG(Debug, __VA_ARGS__)
#define CUST_KERNEL_LOG_INFO(...) OPWRIGHT_CUST_LOG(Info, __VA_ARGS__)
#define CUST_KERNEL_LOG_WARNING(...) OPWRIGHT_CUST_LOG(Warning, __VA_ARGS__)
#define CUST_KERNEL_LOG_ERROR(...) OPWRIGHT_CUST_LOG(Error, __VA_ARGS__)
