#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu_attr_value.h"
#include "cpu_tensor.h"

namespace aicpu {

// The description of a node, from which a CpuKernelContext is initialised.
class AICPU_VISIBILITY NodeDef {
 public:
  void SetOpType(const std::string& op) { op_ = op; }
  std::string GetOpType() const { return op_; }

  std::shared_ptr<Tensor> AddInputs();
  std::shared_ptr<Tensor> AddOutputs();
  int32_t InputsSize() const { return static_cast<int32_t>(inputs_.size()); }
  int32_t OutputsSize() const { return static_cast<int32_t>(outputs_.size()); }
  std::shared_ptr<Tensor> MutableInputs(int32_t index) const {
    return index >= 0 && index < InputsSize() ? inputs_[index] : nullptr;
  }
  std::shared_ptr<Tensor> MutableOutputs(int32_t index) const {
    return index >= 0 && index < OutputsSize() ? outputs_[index] : nullptr;
  }

  // Refuses a name that the node has.
  bool AddAttrs(const std::string& name, const AttrValue* attr);
  std::unordered_map<std::string, std::shared_ptr<AttrValue>> Attrs() const { return attrs_; }

 private:
  std::string op_;
  std::vector<std::shared_ptr<Tensor>> inputs_;
  std::vector<std::shared_ptr<Tensor>> outputs_;
  std::unordered_map<std::string, std::shared_ptr<AttrValue>> attrs_;
};

}  // namespace aicpu
