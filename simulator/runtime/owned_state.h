#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/plan.h"

namespace opwright::sim {

// The state of one op object or graph node.
//
// It is a node name that no other has. Launches under that name find the state in the kernel
// library as a device's would, and it is there for as long as this object is.
class OPWRIGHT_SIMULATOR_API OwnedState {
 public:
  // `inputs` are for InferShape, which stamps the node.
  OwnedState(Plan plan, const std::vector<Spec>& inputs, const std::optional<std::string>& saved);
  OwnedState(const OwnedState&) = delete;
  OwnedState& operator=(const OwnedState&) = delete;
  ~OwnedState() { library_->close_state(key_); }

  const std::string& node_name() const { return node_name_; }
  std::string Save() const;

 private:
  const OpwrightLibrary* library_;
  std::string op_;
  std::string node_name_;
  OpwrightStateKey key_{};
};

}  // namespace opwright::sim
