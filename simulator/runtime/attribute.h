// One attribute value, in the form that both ge:: and aicpu:: read.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cpu_tensor.h"

namespace opwright::sim {

using ShapePointer = std::shared_ptr<aicpu::TensorShape>;
using TensorPointer = std::shared_ptr<aicpu::Tensor>;

struct Attribute {
  // Python numbers the kinds in this order.
  using Value = std::variant<int64_t, float, bool, std::string, aicpu::DataType, ShapePointer,
                             TensorPointer, std::vector<int64_t>, std::vector<float>,
                             std::vector<bool>, std::vector<std::string>,
                             std::vector<aicpu::DataType>, std::vector<ShapePointer>,
                             std::vector<TensorPointer>, std::vector<std::vector<int64_t>>>;

  const char* KindName() const {
    constexpr const char* kNames[] = {"Int",
                                      "Float",
                                      "Bool",
                                      "String",
                                      "DataType",
                                      "TensorShape",
                                      "Tensor",
                                      "ListInt",
                                      "ListFloat",
                                      "ListBool",
                                      "ListString",
                                      "ListDataType",
                                      "ListTensorShape",
                                      "ListTensor",
                                      "ListListInt"};
    return kNames[value.index()];
  }

  std::string name;
  Value value;
};

using AttributePointer = std::shared_ptr<const Attribute>;

template <class T>
AttributePointer MakeAttribute(const std::string& name, T value) {
  return std::make_shared<Attribute>(
      Attribute{name, Attribute::Value(std::in_place_type<T>, std::move(value))});
}

}  // namespace opwright::sim
