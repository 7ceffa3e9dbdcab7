#include "opwright/adapter/context_attributes.h"

namespace opwright {

const aicpu::AttrValue* ContextAttributes::Find(const char* name) const {
  return context_.GetAttr(name);
}

void ContextAttributes::Read(const Attr& attr, std::vector<DType>& value) {
  value.clear();
  for (const aicpu::DataType type : attr.GetListDataType())
    value.push_back(static_cast<DType>(type));
}

}  // namespace opwright
