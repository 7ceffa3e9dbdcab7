#include "opwright/adapter/state_store.h"

#include <map>
#include <string>

#include "opwright/base/host.h"
#include "opwright/kernel/table_cache.h"

namespace opwright {
namespace {

// Context attributes that only a host sets: the address of an owner's slot, and state to restore.
constexpr const char* kOwnerAttribute = "_opwright_owner";
constexpr const char* kSavedAttribute = "_opwright_saved";

struct SharedSlots {
  std::mutex mutex;
  std::map<Digest, std::shared_ptr<StateSlot>> by_key;
};

// Never destroyed: other threads may still launch while the process exits.
SharedSlots& TheSharedSlots() {
  static auto* const slots = new SharedSlots;
  return *slots;
}

}  // namespace

StateSlot* StateLease::OwnerOf(const Launch& launch) {
  int64_t address = 0;
  if (opwright_host_allocate_output != nullptr) launch.attributes().Get(kOwnerAttribute, address);
  return reinterpret_cast<StateSlot*>(address);  // NOLINT(performance-no-int-to-ptr)
}

StateLease::StateLease(StateSlot* owner, const Digest& attrs_digest)
    : owned_(owner), attrs_digest_(attrs_digest) {
  if (owned_ != nullptr) lock_ = std::unique_lock<std::mutex>(owned_->mutex);
}

StateLease::~StateLease() {
  if (shared_ != nullptr && shared_->state != nullptr) shared_->state->ReleaseTables();
}

void StateLease::Share(const Digest& key) {
  {
    SharedSlots& slots = TheSharedSlots();
    const std::lock_guard<std::mutex> lock(slots.mutex);
    std::shared_ptr<StateSlot>& slot = slots.by_key[key];
    if (slot == nullptr) slot = std::make_shared<StateSlot>();
    shared_ = slot;
  }
  lock_ = std::unique_lock<std::mutex>(shared_->mutex);
}

void StateLease::Adopt(const Launch& launch, std::unique_ptr<KernelState> state) {
  std::string saved;
  if (launch.attributes().Get(kSavedAttribute, saved)) {
    StateReader reader(saved);
    state->Restore(reader);
    StateReader::Expect(reader.at_end(), "it is longer than this op's state");
  } else {
    state->Start();
  }
  owned_->state = std::move(state);
}

}  // namespace opwright

// How a host manages state. It looks these up by name in a project's library.
extern "C" {

[[gnu::visibility("default")]] void* opwright_state_new() { return new opwright::StateSlot; }

[[gnu::visibility("default")]] void opwright_state_delete(void* slot) {
  delete static_cast<opwright::StateSlot*>(slot);
}

[[gnu::visibility("default")]] void opwright_state_save(void* owner, std::string* bytes) {
  auto& slot = *static_cast<opwright::StateSlot*>(owner);
  const std::lock_guard<std::mutex> lock(slot.mutex);
  opwright::StateWriter writer;
  slot.state->Save(writer);
  *bytes = writer.bytes();
}

// Returns false, with the reason in `path_attribute`, if the file cannot be read.
[[gnu::visibility("default")]] bool opwright_state_inline_file(void* owner,
                                                               std::string* path_attribute,
                                                               std::string* list_attribute,
                                                               std::vector<float>* values) {
  try {
    opwright::InlinedFile file = static_cast<opwright::StateSlot*>(owner)->state->InlineFile();
    *path_attribute = file.path_attribute;
    *list_attribute = file.list_attribute;
    *values = std::move(file.values);
    return true;
  } catch (...) {
    *path_attribute = opwright::StatusOfCurrentException().ToString();
    return false;
  }
}

[[gnu::visibility("default")]] void opwright_state_reset() {
  opwright::SharedSlots& slots = opwright::TheSharedSlots();
  const std::lock_guard<std::mutex> lock(slots.mutex);
  slots.by_key.clear();
  opwright::internal::ForgetTables();
}
}
