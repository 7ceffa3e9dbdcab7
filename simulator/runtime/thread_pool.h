// The persistent threads behind ParallelFor.
#pragma once

#include <cstdint>
#include <functional>

#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// The calling thread counts as one. The default is OPWRIGHT_NUM_THREADS, or the usable cores up
// to 8.
OPWRIGHT_SIMULATOR_API int NumThreads();
OPWRIGHT_SIMULATOR_API void SetNumThreads(int count);

// For checkers: cut every range into up to `pieces`, and run them last to first on the calling
// thread, so that a result which depends on the split differs reliably. Zero restores the pool.
// With `at_once` each range of the next few loops has a thread of its own instead, to show races.
OPWRIGHT_SIMULATOR_API void SetForcedSplit(int pieces, bool at_once);

// Runs serially when the pool is busy with another caller. Rethrows the first exception.
void RunSharded(int64_t total, int64_t grain, const std::function<void(int64_t, int64_t)>& work);

}  // namespace opwright::sim
