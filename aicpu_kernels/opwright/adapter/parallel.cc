#include "opwright/kernel/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "opwright/adapter/launch.h"
#include "opwright/base/host.h"

#if __has_include("cpu_kernel_utils.h")
#include "cpu_kernel_utils.h"
#define OPWRIGHT_HAS_PARALLEL_FOR
#endif

namespace opwright::internal {

#ifdef OPWRIGHT_HAS_PARALLEL_FOR

void Shard(int64_t total, int64_t grain, RangeFunction function, const void* work) {
  if (host != nullptr && *host->ignores_grain) grain = 1;
  Launch* const launch = total > grain ? Launch::Current() : nullptr;
  if (launch == nullptr) return function(work, 0, total);

  // No exception may cross the SDK's scheduler, so the first one is carried back to the caller.
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto run = [&](int64_t begin, int64_t end) {
    try {
      function(work, begin, end);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  Launch::Current() = nullptr;
  const uint32_t code = aicpu::CpuKernelUtils::ParallelFor(
      launch->context(), total, std::max<int64_t>(grain, 1), std::cref(run));
  Launch::Current() = launch;
  if (failed) std::rethrow_exception(failure);
  if (code != 0) Fail(Internal("ParallelFor failed with status ", code));
}

#else

void Shard(int64_t total, int64_t /*grain*/, RangeFunction function, const void* work) {
  function(work, 0, total);
}

#endif

}  // namespace opwright::internal
