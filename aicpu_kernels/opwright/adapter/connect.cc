// The library's side of base/host_interface.h.
#include "opwright/adapter/state_store.h"
#include "opwright/base/host.h"

namespace opwright {
namespace {

// No exception may cross the interface.
template <class Work>
bool Reporting(const Work& work) {
  try {
    work();
    return true;
  } catch (...) {
    ReportToHost(StatusOfCurrentException());
    return false;
  }
}

bool Open(void* context, const char* saved, uint64_t length, OpwrightStateKey* key) {
  return Reporting([=] {
    Launch launch(*static_cast<aicpu::CpuKernelContext*>(context));
    std::optional<std::string_view> bytes;
    if (saved != nullptr) bytes.emplace(saved, length);
    const Digest opened = OpenState(launch, bytes);
    *key = {opened.low(), opened.high()};
  });
}

bool Save(OpwrightStateKey key, void (*write)(void*, const char*, uint64_t), void* sink) {
  return Reporting([=] {
    const std::string bytes = SaveState({key.low, key.high});
    write(sink, bytes.data(), bytes.size());
  });
}

void Close(OpwrightStateKey key) { CloseState({key.low, key.high}); }

void Reset() {
  ResetSharedState();
  internal::Tables().Forget();
  internal::AttributeValues().Forget();
}

}  // namespace
}  // namespace opwright

const OpwrightLibrary* opwright_connect(uint32_t version, const OpwrightHost* host) {
  static constexpr OpwrightLibrary kLibrary = {kOpwrightInterfaceVersion, opwright::Open,
                                               opwright::Save, opwright::Close, opwright::Reset};
  if (version == kLibrary.version) opwright::host = host;
  return &kLibrary;
}
