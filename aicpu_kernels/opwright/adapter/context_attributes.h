#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cpu_context.h"
#include "opwright/base/dtype.h"

namespace opwright {

// A kernel context as a source for ReadAttrs. It picks the getter that fits each type, since the
// wrong one silently gives zero.
class ContextAttributes {
 public:
  explicit ContextAttributes(const aicpu::CpuKernelContext& context) : context_(context) {}

  template <class T>
  bool Get(const char* name, T& value) const {
    const aicpu::AttrValue* attr = Find(name);
    if (attr != nullptr) Read(*attr, value);
    return attr != nullptr;
  }

 private:
  using Attr = aicpu::AttrValue;

  const Attr* Find(const char* name) const;

  static void Read(const Attr& attr, int64_t& value) { value = attr.GetInt(); }
  static void Read(const Attr& attr, float& value) { value = attr.GetFloat(); }
  static void Read(const Attr& attr, bool& value) { value = attr.GetBool(); }
  static void Read(const Attr& attr, std::string& value) { value = attr.GetString(); }
  static void Read(const Attr& attr, DType& value) {
    value = static_cast<DType>(attr.GetDataType());
  }
  static void Read(const Attr& attr, std::vector<int64_t>& value) { value = attr.GetListInt(); }
  static void Read(const Attr& attr, std::vector<float>& value) { value = attr.GetListFloat(); }
  static void Read(const Attr& attr, std::vector<bool>& value) { value = attr.GetListBool(); }
  static void Read(const Attr& attr, std::vector<std::string>& value) {
    value = attr.GetListString();
  }
  static void Read(const Attr& attr, std::vector<std::vector<int64_t>>& value) {
    value = attr.GetListListInt();
  }
  static void Read(const Attr& attr, std::vector<DType>& value);

  const aicpu::CpuKernelContext& context_;
};

}  // namespace opwright
