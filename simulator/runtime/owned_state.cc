#include "runtime/owned_state.h"

#include "runtime/node.h"

namespace opwright::sim {
namespace {

struct NoOutputs : OutputAllocator {
  void* Allocate(size_t /*index*/, const Spec& /*output*/) override { return nullptr; }
};

}  // namespace

OwnedState::OwnedState(const Plan& plan, const std::optional<std::string>& saved)
    : library_(*plan.library) {
  auto* create = library_.Symbol<void*()>("opwright_state_new");
  if (create == nullptr) throw Error(kUnimplemented, plan.op + " keeps no state that can be owned");
  slot_.reset(create(), library_.Symbol<void(void*)>("opwright_state_delete"));

  // The first launch on a slot only fills it, and touches no tensor.
  const auto creation = std::make_shared<Plan>(plan);
  creation->inputs.clear();
  creation->outputs.clear();
  creation->stated_outputs.emplace();
  AttachTo(*creation);
  if (saved) creation->attributes.push_back(MakeAttribute("_opwright_saved", *saved));
  Node node(creation);
  NoOutputs allocator;
  node.Prepare();
  node.Launch(allocator);
}

void OwnedState::AttachTo(Plan& plan) const {
  plan.attributes.push_back(
      MakeAttribute("_opwright_owner", reinterpret_cast<int64_t>(slot_.get())));
  plan.owned.push_back(slot_);
}

std::tuple<std::string, std::string, std::vector<float>> OwnedState::InlineFile() const {
  std::string path;
  std::string list;
  std::vector<float> values;
  auto* read = library_.Symbol<bool(void*, std::string*, std::string*, std::vector<float>*)>(
      "opwright_state_inline_file");
  if (read(slot_.get(), &path, &list, &values)) return {path, list, std::move(values)};
  LaunchRecord record;
  record.errors = {path};
  throw record.ToError("the export", kInternal, "");
}

std::string OwnedState::Save() const {
  std::string bytes;
  library_.Symbol<void(void*, std::string*)>("opwright_state_save")(slot_.get(), &bytes);
  return bytes;
}

}  // namespace opwright::sim
