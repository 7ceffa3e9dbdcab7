// What a framework's plug-in needs. The simulator parses no model, so a registration only keeps
// what it was told.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "graph/operator_reg.h"

namespace domi {

using Status = uint32_t;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;

enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN = 4, ONNX = 5 };
enum class ImplyType { BUILDIN = 0, TVM, CUSTOM, AI_CPU };
enum DynamicType { kInvalid = 0, kInput = 1, kOutput = 2 };

struct DynamicInputOutputInfo {
  DynamicInputOutputInfo(DynamicType side, const char* port, int64_t /*port_length*/,
                         const char* attribute, int64_t /*attribute_length*/)
      : type(side), port_name(port), attr_name(attribute) {}
  DynamicType type;
  const char* port_name;
  const char* attr_name;
};

// Both copy the attributes of `from`. The second also gives each list its tensors.
OPWRIGHT_SIMULATOR_API Status AutoMappingByOpFn(const ge::Operator& from, ge::Operator& to);
OPWRIGHT_SIMULATOR_API Status AutoMappingByOpFnDynamic(
    const ge::Operator& from, ge::Operator& to, const std::vector<DynamicInputOutputInfo>& lists);

struct OpRegistrationData {
  using Parser = std::function<Status(const ge::Operator&, ge::Operator&)>;

  explicit OpRegistrationData(const char* ge_type) : type(ge_type) {}
  OpRegistrationData& FrameworkType(domi::FrameworkType /*framework*/) { return *this; }
  OpRegistrationData& ImplyType(domi::ImplyType /*engine*/) { return *this; }
  OpRegistrationData& OriginOpType(const char* name) {
    origins.emplace_back(name);
    return *this;
  }
  OpRegistrationData& OriginOpType(const std::vector<ge::AscendString>& names) {
    for (const ge::AscendString& name : names) origins.emplace_back(name.GetString());
    return *this;
  }
  OpRegistrationData& ParseParamsByOperatorFn(Parser function) {
    parser = std::move(function);
    return *this;
  }

  std::string type;
  std::vector<std::string> origins;
  Parser parser;
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(type)                                                  \
  __attribute__((unused)) static const ::domi::OpRegistrationData OPWRIGHT_PASTE( \
      opwright_mapping_, __COUNTER__) = ::domi::OpRegistrationData(type)
