// ge::Operator's attributes.
#include <algorithm>
#include <limits>

#include "ge/operator_state.h"
#include "register/register.h"

namespace ge {
namespace {

using opwright::sim::AttributePointer;
using opwright::sim::OperatorState;

// GE's types, converted to and from the stored ones.
template <class To, class From>
To Convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (std::is_same_v<From, AscendString>) {
    return from.GetString() == nullptr ? "" : from.GetString();
  } else if constexpr (std::is_same_v<To, AscendString>) {
    return from.c_str();
  } else if constexpr (std::is_class_v<To>) {
    To list;
    list.reserve(from.size());
    for (const auto& item : from) list.push_back(Convert<typename To::value_type>(item));
    return list;
  } else {
    return static_cast<To>(from);
  }
}

auto Find(OperatorState& state, const std::string& name) {
  return std::find_if(state.attributes.begin(), state.attributes.end(),
                      [&](const AttributePointer& attribute) { return attribute->name == name; });
}

template <class T>
constexpr bool kIsNarrow = std::is_same_v<T, int32_t> || std::is_same_v<T, uint32_t>;
template <class T>
constexpr bool kIsNarrow<std::vector<T>> = kIsNarrow<T>;

// GE looks only at the upper limit.
template <class T, class Stored>
bool Fits(const Stored& stored) {
  if constexpr (!kIsNarrow<T>) {
    return true;
  } else if constexpr (std::is_class_v<T>) {
    return std::all_of(stored.begin(), stored.end(), Fits<typename T::value_type, int64_t>);
  } else {
    return stored <= int64_t{std::numeric_limits<T>::max()};
  }
}

template <class Stored, class T>
graphStatus Read(OperatorState& state, const std::string& name, T& value) {
  if constexpr (kIsNarrow<T> && std::is_class_v<T>) value.clear();
  const auto found = Find(state, name);
  const Stored* stored =
      found == state.attributes.end() ? nullptr : std::get_if<Stored>(&(*found)->value);
  if (stored == nullptr || !Fits<T>(*stored)) return GRAPH_FAILED;
  value = Convert<T>(*stored);
  return GRAPH_SUCCESS;
}

void Store(OperatorState& state, const AttributePointer& attribute) {
  const auto found = Find(state, attribute->name);
  if (found == state.attributes.end()) {
    state.attributes.push_back(attribute);
  } else if ((*found)->value.index() == attribute->value.index()) {
    // GE keeps the old value if the new one is of another kind.
    *found = attribute;
  }
}

}  // namespace

#define OPWRIGHT_DEFINE_ONE(Type, Stored)                                       \
  graphStatus Operator::GetAttr(const std::string& name, Type& value) const {   \
    return Read<Stored>(*state_, name, value);                                  \
  }                                                                             \
  Operator& Operator::SetAttr(const std::string& name, const Type& value) {     \
    Store(*state_, opwright::sim::MakeAttribute(name, Convert<Stored>(value))); \
    return *this;                                                               \
  }
#define OPWRIGHT_DEFINE_ATTR(Type, Stored) \
  OPWRIGHT_DEFINE_ONE(Type, Stored)        \
  OPWRIGHT_DEFINE_ONE(std::vector<Type>, std::vector<Stored>)

OPWRIGHT_DEFINE_ATTR(int64_t, int64_t)
OPWRIGHT_DEFINE_ATTR(int32_t, int64_t)
OPWRIGHT_DEFINE_ATTR(uint32_t, int64_t)
OPWRIGHT_DEFINE_ATTR(float, float)
OPWRIGHT_DEFINE_ATTR(bool, bool)
OPWRIGHT_DEFINE_ATTR(std::string, std::string)
OPWRIGHT_DEFINE_ATTR(AscendString, std::string)
OPWRIGHT_DEFINE_ATTR(DataType, aicpu::DataType)
OPWRIGHT_DEFINE_ONE(Operator::OpListListInt, Operator::OpListListInt)

graphStatus Operator::GetAttr(const std::string& name, Tensor& value) const {
  opwright::sim::TensorPointer tensor;
  if (Read<opwright::sim::TensorPointer>(*state_, name, tensor) != GRAPH_SUCCESS)
    return GRAPH_FAILED;
  const TensorDesc desc(Shape(tensor->GetTensorShape()->GetDimSizes()), FORMAT_ND,
                        static_cast<DataType>(tensor->GetDataType()));
  value = Tensor(desc, static_cast<const uint8_t*>(tensor->GetData()), tensor->GetDataSize());
  return GRAPH_SUCCESS;
}

}  // namespace ge

namespace domi {

Status AutoMappingByOpFn(const ge::Operator& from, ge::Operator& to) {
  for (const auto& attribute : from.state().attributes) ge::Store(to.state(), attribute);
  return SUCCESS;
}

Status AutoMappingByOpFnDynamic(const ge::Operator& from, ge::Operator& to,
                                const std::vector<DynamicInputOutputInfo>& lists) {
  AutoMappingByOpFn(from, to);
  for (const DynamicInputOutputInfo& list : lists) {
    int64_t count = 0;
    if (to.GetAttr(list.attr_name, count) != ge::GRAPH_SUCCESS || count < 0) return FAILED;
    for (auto& port : list.type == kInput ? to.state().inputs : to.state().outputs) {
      if (port.name == list.port_name) port.tensors.resize(count);
    }
  }
  return SUCCESS;
}

}  // namespace domi
