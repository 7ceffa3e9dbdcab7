#include "runtime/host_services.h"

#include "runtime/launch_record.h"
#include "runtime/memory.h"

namespace opwright::sim {
namespace {

bool ignores_grain = false;
// Below this size malloc recycles memory itself.
uint64_t least_acquired = uint64_t{64} << 10;

void Report(OpwrightCode code, const char* message, uint64_t length) {
  LaunchRecord* const record = LaunchRecord::Current();
  if (record != nullptr) record->reported.emplace(code, std::string(message, length));
}

void* AllocateOutput(uint32_t index, uint64_t bytes) {
  const LaunchRecord* const record = LaunchRecord::Current();
  return record != nullptr && record->allocate_output ? record->allocate_output(index, bytes)
                                                      : nullptr;
}

bool CreateOutputs(const char* port, uint64_t count) {
  const LaunchRecord* const record = LaunchRecord::Current();
  return record != nullptr && record->create_outputs && record->create_outputs(port, count);
}

OpwrightHost services = {Report,       AllocateOutput,  CreateOutputs, AcquireBlock,
                         ReleaseBlock, &least_acquired, &ignores_grain};

}  // namespace

const OpwrightHost& HostServices() { return services; }

void ProvideWorkingMemory(void* (*acquire)(uint64_t), void (*release)(void*, uint64_t)) {
  services.acquire = acquire;
  services.release = release;
  least_acquired = 0;
}

void SetIgnoresGrain(bool ignores) { ignores_grain = ignores; }

}  // namespace opwright::sim
