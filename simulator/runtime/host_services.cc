// The services that the kernel library looks for: see aicpu_kernels/opwright/base/host.h.
#include "runtime/launch_record.h"
#include "runtime/memory.h"
#include "runtime/node.h"

namespace sim = opwright::sim;

extern "C" {

OPWRIGHT_SIMULATOR_API bool opwright_host_ignores_grain = false;

OPWRIGHT_SIMULATOR_API void* opwright_host_allocate_output(void* /*context*/, uint32_t index,
                                                           uint64_t bytes) {
  const sim::LaunchRecord* record = sim::LaunchRecord::Current();
  if (record == nullptr || record->node == nullptr) return nullptr;
  return record->node->Provide(index, bytes);
}

OPWRIGHT_SIMULATOR_API std::shared_ptr<void>* opwright_host_memo() {
  const sim::LaunchRecord* record = sim::LaunchRecord::Current();
  return record == nullptr || record->node == nullptr ? nullptr : &record->node->memo;
}

OPWRIGHT_SIMULATOR_API void* opwright_host_acquire(uint64_t bytes) {
  return sim::AcquireBlock(bytes);
}

OPWRIGHT_SIMULATOR_API void opwright_host_release(void* block, uint64_t bytes) {
  sim::ReleaseBlock(block, bytes);
}

OPWRIGHT_SIMULATOR_API void opwright_host_report(const char* message) { sim::NoteError(message); }
}
