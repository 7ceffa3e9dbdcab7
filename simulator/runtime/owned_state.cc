#include "runtime/owned_state.h"

#include <atomic>

#include "aicpu/simulator_access.h"
#include "cpu_node_def.h"
#include "runtime/launch_record.h"
#include "runtime/shape_inference.h"

namespace opwright::sim {

OwnedState::OwnedState(Plan plan, const std::vector<Spec>& inputs,
                       const std::optional<std::string>& saved)
    : library_(plan.library->interface()), op_(plan.op) {
  if (library_ == nullptr) throw Error(kOpwrightUnimplemented, op_ + " keeps no state to own");
  static std::atomic<uint64_t> owners{0};
  plan.node_name = node_name_ = op_ + "_" + std::to_string(++owners);
  ShapeInference inference(plan);
  inference.Run(inputs, /*constants=*/false);

  aicpu::NodeDef definition = DefineNode(op_, inference.attributes());
  aicpu::CpuKernelContext context(aicpu::HOST);
  context.Init(&definition);
  LaunchRecord record;
  const RecordScope scope(&record);
  if (!library_->open_state(&context, saved ? saved->data() : nullptr, saved ? saved->size() : 0,
                            &key_)) {
    throw record.ToError(op_, kOpwrightInternal, "its state cannot be made");
  }
}

std::string OwnedState::Save() const {
  std::string bytes;
  const auto write = [](void* sink, const char* data, uint64_t length) {
    static_cast<std::string*>(sink)->append(data, length);
  };
  LaunchRecord record;
  const RecordScope scope(&record);
  if (!library_->save_state(key_, write, &bytes)) {
    throw record.ToError(op_, kOpwrightInternal, "its state cannot be saved");
  }
  return bytes;
}

}  // namespace opwright::sim
