#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/attribute.h"
#include "runtime/library.h"

namespace opwright::sim {

// What is known of a tensor, in GE's terms: -1 for an unknown dimension, {-2} for an unknown rank.
struct Spec {
  aicpu::DataType dtype = aicpu::DT_UNDEFINED;
  std::vector<int64_t> dims;
  // The largest each dimension can be, or -1. Empty where `dims` says it all.
  std::vector<int64_t> max_dims;
  // The values, where they are known.
  const void* data = nullptr;
  uint64_t bytes = 0;
};

OPWRIGHT_SIMULATOR_API std::string ToString(const std::vector<int64_t>& dims);

struct Port {
  std::string name;
  bool is_list = false;
  // How many tensors: zero for an optional input that is left out.
  int64_t count = 1;
};

// An op with its attributes bound. It never changes, so threads share it.
struct OPWRIGHT_SIMULATOR_API Plan {
  static std::shared_ptr<Plan> Decode(const Library& library, std::string_view bytes);

  // "x" or "x[2]", for the tensor at `index` among all those of `ports`.
  static std::string TensorName(const std::vector<Port>& ports, size_t index);
  static size_t CountTensors(const std::vector<Port>& ports);

  const Library* library = nullptr;
  const Registration* registration = nullptr;
  std::string op;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<AttributePointer> attributes;
  // The kernel asks for the memory of data-dependent outputs once it knows their size.
  bool allocates_late = false;
  // An optional input that is left out keeps its index.
  bool keeps_placeholders = false;
  // Stands in for InferShape.
  std::optional<std::vector<Spec>> stated_outputs;
  // Keeps alive what the attributes point to.
  std::vector<std::shared_ptr<const void>> owned;
};

}  // namespace opwright::sim
