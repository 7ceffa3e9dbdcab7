#include "log.h"

#include <cstdio>
#include <cstdlib>

#include "cust_cpu_utils.h"
#include "runtime/launch_record.h"

namespace {

void Write(bool is_error, const char* format, va_list arguments) {
  static const bool verbose = std::getenv("OPWRIGHT_LOG") != nullptr;
  if (!is_error && !verbose) return;
  char line[1024];  // The device's limit.
  std::vsnprintf(line, sizeof line, format, arguments);
  const bool kept = is_error && opwright::sim::NoteError(line);
  if (verbose || !kept) std::fprintf(stderr, "%s\n", line);
}

}  // namespace

#define OPWRIGHT_WRITE_LOG(is_error)  \
  va_list arguments;                  \
  va_start(arguments, format);        \
  Write(is_error, format, arguments); \
  va_end(arguments)

void opwright::sim::Log(bool is_error, const char* format, ...) { OPWRIGHT_WRITE_LOG(is_error); }

namespace aicpu {

void CustCpuKernelUtils::CustLogDebug(CpuKernelContext& /*context*/, const char* format, ...) {
  OPWRIGHT_WRITE_LOG(false);
}

void CustCpuKernelUtils::CustLogInfo(CpuKernelContext& /*context*/, const char* format, ...) {
  OPWRIGHT_WRITE_LOG(false);
}

void CustCpuKernelUtils::CustLogWarning(CpuKernelContext& /*context*/, const char* format, ...) {
  OPWRIGHT_WRITE_LOG(false);
}

void CustCpuKernelUtils::CustLogError(CpuKernelContext& /*context*/, const char* format, ...) {
  OPWRIGHT_WRITE_LOG(true);
}

}  // namespace aicpu
