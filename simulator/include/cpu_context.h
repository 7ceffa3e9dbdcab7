#pragma once

// The SDK's guard, so that a copy of its header that is included later adds nothing.
#define CPU_KERNELS_CONTEXT_H

// Existing kernels rely on the SDK's version of this header for <unordered_map>.
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cpu_attr_value.h"
#include "cpu_tensor.h"
#include "cpu_types.h"

namespace aicpu {

class NodeDef;

class AICPU_VISIBILITY CpuKernelContext {
 public:
  explicit CpuKernelContext(DeviceType /*type*/) {}
  CpuKernelContext(const CpuKernelContext&) = delete;
  CpuKernelContext& operator=(const CpuKernelContext&) = delete;
  ~CpuKernelContext() = default;

  uint32_t Init(NodeDef* node);

  std::string GetOpType() const { return op_; }
  uint32_t GetInputsSize() const { return static_cast<uint32_t>(inputs_.size()); }
  uint32_t GetOutputsSize() const { return static_cast<uint32_t>(outputs_.size()); }
  // Each gives null for what the node does not have.
  Tensor* Input(uint32_t index) const {
    return index < inputs_.size() ? inputs_[index].get() : nullptr;
  }
  Tensor* Output(uint32_t index) const {
    return index < outputs_.size() ? outputs_[index].get() : nullptr;
  }
  AttrValue* GetAttr(const std::string& name) const { return GetAttr(name.c_str()); }
  AttrValue* GetAttr(const char* name) const;

 private:
  std::string op_;
  std::vector<std::shared_ptr<Tensor>> inputs_;
  std::vector<std::shared_ptr<Tensor>> outputs_;
  std::vector<std::pair<std::string, std::shared_ptr<AttrValue>>> attrs_;
};

}  // namespace aicpu
