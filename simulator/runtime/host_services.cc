#include "runtime/host_services.h"

#include "runtime/launch_record.h"
#include "runtime/memory.h"

namespace opwright::sim {
namespace {

bool ignores_grain = false;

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

}  // namespace

const OpwrightHost& HostServices() {
  static constexpr OpwrightHost kServices = {Report,       AllocateOutput, CreateOutputs,
                                             AcquireBlock, ReleaseBlock,   &ignores_grain};
  return kServices;
}

void SetIgnoresGrain(bool ignores) { ignores_grain = ignores; }

}  // namespace opwright::sim
