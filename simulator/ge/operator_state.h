#pragma once

#include <string>
#include <vector>

#include "graph/operator.h"
#include "runtime/attribute.h"

namespace opwright::sim {

struct OperatorTensor {
  ge::TensorDesc desc;
  // The values, where they are known, and whether InferShape has asked for them.
  const void* data = nullptr;
  uint64_t bytes = 0;
  bool values_read = false;
};

struct OperatorPort {
  std::string name;
  PortKind kind;
  // Empty for an optional input that is not connected.
  std::vector<OperatorTensor> tensors;
};

struct OperatorState {
  std::string name;
  std::string type;
  std::vector<OperatorPort> inputs;
  std::vector<OperatorPort> outputs;
  std::vector<AttributePointer> attributes;
};

}  // namespace opwright::sim
