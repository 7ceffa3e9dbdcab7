#pragma once

#include <optional>
#include <vector>

#include "runtime/plan.h"

namespace opwright::sim {

// Runs an op's registered verifier and InferShape, as GE would.
class OPWRIGHT_SIMULATOR_API ShapeInference {
 public:
  explicit ShapeInference(const Plan& plan);

  // One spec for each tensor, lists flattened.
  std::vector<Spec> Run(const std::vector<Spec>& inputs);
  // The inputs whose values the last run looked at.
  const std::vector<size_t>& values_read() const { return values_read_; }

 private:
  const Plan& plan_;
  std::optional<ge::Operator> op_;
  std::vector<size_t> values_read_;
};

}  // namespace opwright::sim
