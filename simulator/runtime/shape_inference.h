#pragma once

#include <memory>
#include <vector>

#include "runtime/plan.h"

namespace opwright::sim {

// Runs an op's registered verifier and InferShape, as GE would.
class OPWRIGHT_SIMULATOR_API ShapeInference {
 public:
  explicit ShapeInference(const Plan& plan);

  // One spec for each tensor, lists flattened. With `constants`, InferShape may read any values
  // that the inputs have. Otherwise it gets those that it declares a dependency on.
  std::vector<Spec> Run(const std::vector<Spec>& inputs, bool constants);

  // The rest is as the last run left the node.
  const std::vector<AttributePointer>& attributes() const { return attributes_; }
  // A list's count stays Port::kOpen if InferShape could not tell it.
  const std::vector<Port>& output_ports() const { return output_ports_; }
  // Whether each value that the run read is still the same.
  bool SawValuesOf(const std::vector<Spec>& inputs) const;

 private:
  bool CreateOutputs(const std::string& port, size_t count);
  void KeepAttributes();

  const Plan& plan_;
  std::unique_ptr<ge::Operator> op_;
  std::vector<AttributePointer> attributes_;
  std::vector<Port> output_ports_;
  std::vector<std::pair<size_t, std::string>> values_seen_;
};

}  // namespace opwright::sim
