#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/plan.h"

namespace opwright::sim {

// The state of one op object or graph node. It lives in the project's kernel library.
class OPWRIGHT_SIMULATOR_API OwnedState {
 public:
  // Creates the state for the plan's attributes, which must have passed InferShape.
  OwnedState(const Plan& plan, const std::optional<std::string>& saved);

  // Makes launches of `plan` use this state, and keeps it alive for them.
  void AttachTo(Plan& plan) const;
  std::string Save() const;
  // The attribute that names a file, the list attribute that can stand for it, and that list.
  std::tuple<std::string, std::string, std::vector<float>> InlineFile() const;

 private:
  const Library& library_;
  std::shared_ptr<void> slot_;
};

}  // namespace opwright::sim
