#include "aicpu/simulator_access.h"
#include "runtime/launch_record.h"

namespace aicpu {
namespace {

using opwright::sim::AttributePointer;

template <class T>
constexpr bool kIsList = false;
template <class T>
constexpr bool kIsList<std::vector<T>> = true;

// The stored value if it is a T, and otherwise T's zero. `getter` is null for a harmless peek.
template <class T>
const T& Read(const AttributePointer& attribute, const char* getter) {
  static const T zero{};
  if (attribute == nullptr) return zero;
  if (const T* value = std::get_if<T>(&attribute->value)) return *value;
  // With no prototype, Python sends [] as a list of integers, whatever the caller meant.
  const auto* integers = std::get_if<std::vector<int64_t>>(&attribute->value);
  if (kIsList<T> && integers != nullptr && integers->empty()) return zero;
  if (getter != nullptr) {
    opwright::sim::NoteFinding("getter", "attribute '" + attribute->name + "' is of kind " +
                                             attribute->KindName() + ", but was read with " +
                                             getter + "(), which gives zero");
  }
  return zero;
}

template <class T>
void Write(AttributePointer& attribute, T value) {
  attribute =
      opwright::sim::MakeAttribute(attribute == nullptr ? "" : attribute->name, std::move(value));
}

// As in the SDK, a list's setter does this too.
template <class T>
void Append(AttributePointer& attribute, const std::vector<T>& items) {
  auto list = Read<std::vector<T>>(attribute, nullptr);
  list.insert(list.end(), items.begin(), items.end());
  Write(attribute, std::move(list));
}

template <class T>
int32_t Length(const AttributePointer& attribute) {
  return static_cast<int32_t>(Read<std::vector<T>>(attribute, nullptr).size());
}

}  // namespace

#define OPWRIGHT_DEFINE_KIND(Kind, Type, Parameter)                                          \
  Type AttrValue::Get##Kind() const { return Read<Type>(attribute_, __func__); }             \
  void AttrValue::Set##Kind(Parameter value) { Write<Type>(attribute_, value); }             \
  std::vector<Type> AttrValue::GetList##Kind() const {                                       \
    return Read<std::vector<Type>>(attribute_, __func__);                                    \
  }                                                                                          \
  void AttrValue::SetList##Kind(const std::vector<Type>& list) { Append(attribute_, list); } \
  void AttrValue::AddList##Kind(Parameter value) { Append<Type>(attribute_, {value}); }      \
  int32_t AttrValue::List##Kind##Size() const { return Length<Type>(attribute_); }

OPWRIGHT_DEFINE_KIND(Int, int64_t, int64_t)
OPWRIGHT_DEFINE_KIND(Float, float, float)
OPWRIGHT_DEFINE_KIND(Bool, bool, bool)
OPWRIGHT_DEFINE_KIND(String, std::string, const std::string&)
OPWRIGHT_DEFINE_KIND(DataType, DataType, DataType)

#define OPWRIGHT_DEFINE_OBJECT(Kind, Create)                                                  \
  std::shared_ptr<Kind> AttrValue::Get##Kind() const {                                        \
    const auto& value = Read<std::shared_ptr<Kind>>(attribute_, __func__);                    \
    return value != nullptr ? value : SimulatorAccess::Create();                              \
  }                                                                                           \
  bool AttrValue::Set##Kind(const Kind* value) {                                              \
    if (value != nullptr) Write(attribute_, std::make_shared<Kind>(*value));                  \
    return value != nullptr;                                                                  \
  }                                                                                           \
  std::vector<Kind> AttrValue::GetList##Kind() const {                                        \
    std::vector<Kind> list;                                                                   \
    for (const auto& item : Read<std::vector<std::shared_ptr<Kind>>>(attribute_, __func__)) { \
      list.push_back(*item);                                                                  \
    }                                                                                         \
    return list;                                                                              \
  }                                                                                           \
  uint32_t AttrValue::SetList##Kind(const std::vector<Kind*>& list) {                         \
    std::vector<std::shared_ptr<Kind>> copies;                                                \
    copies.reserve(list.size());                                                              \
    for (const Kind* item : list) copies.push_back(std::make_shared<Kind>(*item));            \
    Append(attribute_, copies);                                                               \
    return static_cast<uint32_t>(list.size());                                                \
  }                                                                                           \
  std::shared_ptr<Kind> AttrValue::AddList##Kind() {                                          \
    std::shared_ptr<Kind> item = SimulatorAccess::Create();                                   \
    Append<std::shared_ptr<Kind>>(attribute_, {item});                                        \
    return item;                                                                              \
  }                                                                                           \
  int32_t AttrValue::List##Kind##Size() const { return Length<std::shared_ptr<Kind>>(attribute_); }

OPWRIGHT_DEFINE_OBJECT(TensorShape, NewShape)
OPWRIGHT_DEFINE_OBJECT(Tensor, NewTensor)

std::vector<std::vector<int64_t>> AttrValue::GetListListInt() const {
  return Read<std::vector<std::vector<int64_t>>>(attribute_, __func__);
}

void AttrValue::SetListListInt(const std::vector<std::vector<int64_t>>& lists) {
  Write(attribute_, lists);
}

}  // namespace aicpu
