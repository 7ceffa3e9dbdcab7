#pragma once

// The SDK's guard, so that a copy of its header that is included later adds nothing.
#define CPU_NODEDEF_BUILDER_H

#include <memory>
#include <string>
#include <vector>

#include "cpu_kernel.h"
#include "cpu_node_def.h"

namespace aicpu {

// Fills a NodeDef, for C++ unit tests.
class AICPU_VISIBILITY NodeDefBuilder {
 public:
  struct InputOutputNode {
    std::string node;
    DataType dType;
    std::vector<int64_t> dims;
    void* data;
    Format format;
  };

  static std::shared_ptr<NodeDef> CreateNodeDef();
  NodeDefBuilder(NodeDef* node, const std::string& name, const std::string& op);

  NodeDefBuilder& Input(const InputOutputNode& input);
  NodeDefBuilder& Output(const InputOutputNode& output);

  NodeDefBuilder& Attr(const std::string& name, int32_t value);
  NodeDefBuilder& Attr(const std::string& name, int64_t value);
  NodeDefBuilder& Attr(const std::string& name, float value);
  NodeDefBuilder& Attr(const std::string& name, double value);
  NodeDefBuilder& Attr(const std::string& name, bool value);
  NodeDefBuilder& Attr(const std::string& name, DataType value);
  NodeDefBuilder& Attr(const std::string& name, const std::string& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<bool>& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<int64_t>& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<float>& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<DataType>& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<std::string>& value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<std::vector<int64_t>>& value);
  NodeDefBuilder& Attr(const std::string& name, Tensor* value);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<Tensor*>& value);
  // `kind` must be "shape" and "shape_list" respectively.
  NodeDefBuilder& Attr(const std::string& name, const std::vector<int64_t>& dims,
                       const std::string& kind);
  NodeDefBuilder& Attr(const std::string& name, const std::vector<std::vector<int64_t>>& shapes,
                       const std::string& kind);

 private:
  // Adds an empty attribute for the caller to set.
  AttrValue& Add(const std::string& name);

  NodeDef* node_;
  // Takes the value of an attribute that the node has already.
  std::shared_ptr<AttrValue> refused_;
};

}  // namespace aicpu
