// The only way for a kernel to use more than one core. A device forbids it to start threads.
#pragma once

#include <cstdint>

namespace opwright {
namespace internal {

using RangeFunction = void (*)(const void* work, int64_t begin, int64_t end);

void Shard(int64_t total, int64_t grain, RangeFunction function, const void* work);

}  // namespace internal

// Calls work(begin, end) on ranges that together cover [0, total) once. `grain` is the least amount
// worth handing to another core: about 10 microseconds. The result must not depend on the split.
// A nested call, or an SDK without ParallelFor, runs serially.
template <class Work>
void ParallelFor(int64_t total, int64_t grain, const Work& work) {
  const internal::RangeFunction function = [](const void* erased, int64_t begin, int64_t end) {
    (*static_cast<const Work*>(erased))(begin, end);
  };
  if (total > 0) internal::Shard(total, grain, function, &work);
}

}  // namespace opwright
