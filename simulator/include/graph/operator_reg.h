// REG_OP and the registration of InferShape. Each clause becomes a member of the op's class, whose
// initialiser declares it. As in GE, a port's type is never compiled.
#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "graph/operator.h"

namespace opwright {
namespace sim {

using OperatorFunction = std::function<ge::graphStatus(ge::Operator&)>;

// Of two prototypes of a type the first stays. Two functions from different files are an error.
OPWRIGHT_SIMULATOR_API bool RegisterPrototype(const char* type, ge::Operator (*create)());
OPWRIGHT_SIMULATOR_API bool RegisterInferShape(const char* type, const OperatorFunction& infer,
                                               const char* file = __builtin_FILE());
OPWRIGHT_SIMULATOR_API bool RegisterVerifier(const char* type, const OperatorFunction& verify,
                                             const char* file = __builtin_FILE());

template <class Op>
ge::Operator CreateOperator() {
  return Op();
}

template <class Op, class Function>
OperatorFunction WithTypedOperator(Function function) {
  return [function](ge::Operator& op) {
    Op typed(op);
    return function(typed);
  };
}

OPWRIGHT_SIMULATOR_API OperatorFunction InferLikeInput(const char* input, const char* output);
OPWRIGHT_SIMULATOR_API OperatorFunction InferBroadcast(const char* first, const char* second,
                                                       const char* output);

}  // namespace sim
}  // namespace opwright

// clang-format off
#define OPWRIGHT_PASTE_NOW(a, b) a##b
#define OPWRIGHT_PASTE(a, b) OPWRIGHT_PASTE_NOW(a, b)
#define OPWRIGHT_REGISTER(...) \
  __attribute__((unused)) static const bool OPWRIGHT_PASTE(opwright_registered_, __COUNTER__) = \
      ::opwright::sim::__VA_ARGS__

#define REG_OP(Name)                                                           \
  namespace op {                                                               \
  class Name : public ::ge::Operator {                                         \
   public:                                                                     \
    using Self = Name;                                                         \
    explicit Name(const std::string& name = "") : ::ge::Operator(name, #Name) {} \
    explicit Name(const ::ge::Operator& node) : ::ge::Operator(node) {}        \
    Clause opening_clause = Clause()

#define OPWRIGHT_PORT(Side, side, x, kind)                                     \
    End();                                                                     \
    ::ge::TensorDesc get_##side##_desc_##x() const { return Get##Side##Desc(std::string(#x)); } \
    ::ge::graphStatus update_##side##_desc_##x(const ::ge::TensorDesc& desc) { \
      return Update##Side##Desc(#x, desc);                                     \
    }                                                                          \
    Clause side##_clause_##x = Declare##Side(#x, ::opwright::sim::PortKind::kind)

#define OPWRIGHT_DYNAMIC_PORT(Side, side, x)                                   \
    End();                                                                     \
    ::ge::TensorDesc get_dynamic_##side##_desc_##x(uint32_t index) const {     \
      return GetDynamic##Side##Desc(#x, index);                                \
    }                                                                          \
    ::ge::graphStatus update_dynamic_##side##_desc_##x(uint32_t index,         \
                                                       const ::ge::TensorDesc& desc) { \
      return Update##Side##Desc(#x + std::to_string(index), desc);             \
    }                                                                          \
    Clause side##_clause_##x = Declare##Side(#x, ::opwright::sim::PortKind::kDynamic)

#define INPUT(x, ...) OPWRIGHT_PORT(Input, input, x, kRequired)
#define OPTIONAL_INPUT(x, ...) OPWRIGHT_PORT(Input, input, x, kOptional)
#define OUTPUT(x, ...) OPWRIGHT_PORT(Output, output, x, kRequired)
#define DYNAMIC_INPUT(x, ...) OPWRIGHT_DYNAMIC_PORT(Input, input, x)
#define DYNAMIC_OUTPUT(x, ...) OPWRIGHT_DYNAMIC_PORT(Output, output, x)

// The getter is a template so that kinds the simulator cannot store fail only where they are read.
#define ATTR(x, Kind, ...)                                                     \
    End();                                                                     \
    static Op##Kind default_of_##x() {                                         \
      Op##Kind value = __VA_ARGS__;                                            \
      return value;                                                            \
    }                                                                          \
    template <class Value = Op##Kind>                                          \
    Value get_attr_##x() const {                                               \
      Value value = default_of_##x();                                          \
      GetAttr(#x, value);                                                      \
      return value;                                                            \
    }                                                                          \
    template <class Value>                                                     \
    ::ge::graphStatus get_attr_##x(Value& value) const { return GetAttr(#x, value); } \
    template <class Value = Op##Kind>                                          \
    Self& set_attr_##x(const Value& value) {                                   \
      SetAttr(#x, value);                                                      \
      return *this;                                                            \
    }                                                                          \
    Clause attr_clause_##x = Clause()

#define REQUIRED_ATTR(x, Kind) ATTR(x, Kind, Op##Kind())
#define GRAPH(x) End(); Clause graph_clause_##x = Clause()
#define DYNAMIC_GRAPH(x) GRAPH(x)
#define DATATYPE(x, ...) End(); Clause type_clause_##x = Clause()

#define OP_END_FACTORY_REG(Name)                                               \
    End();                                                                     \
    static_assert(std::is_same<Self, Name>::value, "REG_OP has another name"); \
  };                                                                           \
  OPWRIGHT_REGISTER(RegisterPrototype(#Name, ::opwright::sim::CreateOperator<Name>)); \
  }
// clang-format on

#define IMPLEMT_COMMON_INFERFUNC(function) static ::ge::graphStatus function(::ge::Operator& op)
#define IMPLEMT_INFERFUNC(Name, function) static ::ge::graphStatus function(::ge::op::Name& op)
#define IMPLEMT_VERIFIER(Name, function) IMPLEMT_INFERFUNC(Name, function)
#define IMPLEMT_INFERFORMAT_FUNC(Name, function) \
  __attribute__((unused)) IMPLEMT_INFERFUNC(Name, function)

#define COMMON_INFER_FUNC_REG(Name, function) OPWRIGHT_REGISTER(RegisterInferShape(#Name, function))
#define INFER_FUNC_REG(Name, function) \
  COMMON_INFER_FUNC_REG(Name, ::opwright::sim::WithTypedOperator<::ge::op::Name>(function))
#define VERIFY_FUNC_REG(Name, function) \
  OPWRIGHT_REGISTER(                    \
      RegisterVerifier(#Name, ::opwright::sim::WithTypedOperator<::ge::op::Name>(function)))
// Every tensor is FORMAT_ND on the simulator, so format inference has nothing to decide.
#define INFER_FORMAT_FUNC_REG(Name, function) static_assert(true, "")

#define ELMTWISE_INFER_SHAPEANDTYPE(input, output) ::opwright::sim::InferLikeInput(input, output)
#define BROADCAST_INFER(first, second, output) \
  ::opwright::sim::InferBroadcast(first, second, output)
