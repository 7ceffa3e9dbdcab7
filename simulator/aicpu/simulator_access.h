#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cpu_attr_value.h"
#include "runtime/attribute.h"

namespace aicpu {

// The simulator's way into what the kernel API keeps private.
class SimulatorAccess {
 public:
  static std::shared_ptr<TensorShape> NewShape(const std::vector<int64_t>& dims = {}) {
    auto shape = std::make_shared<TensorShape>(TensorShape());
    shape->dims_ = dims;
    return shape;
  }

  static std::shared_ptr<Tensor> NewTensor() {
    auto tensor = std::make_shared<Tensor>(Tensor());
    tensor->shape_ = NewShape();
    return tensor;
  }

  static std::shared_ptr<AttrValue> NewAttr(opwright::sim::AttributePointer attribute) {
    std::shared_ptr<AttrValue> attr(new AttrValue);
    attr->attribute_ = std::move(attribute);
    return attr;
  }

  static TensorShape& ShapeOf(const Tensor& tensor) { return *tensor.shape_; }
  static const std::vector<int64_t>& DimsOf(const Tensor& tensor) { return tensor.shape_->dims_; }
  static const std::string& NameOf(const Tensor& tensor) { return tensor.name_; }
  static void Rename(Tensor& tensor, const std::string& name) { tensor.name_ = name; }
  static const opwright::sim::AttributePointer& AttributeOf(const AttrValue& attr) {
    return attr.attribute_;
  }
};

}  // namespace aicpu
