// From attributes and tensors to the values that a rule computes with.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "opwright/shape/budget.h"
#include "opwright/shape/list.h"
#include "opwright/shape/real.h"
#include "opwright/shape/shape.h"

namespace opwright::rule {

// For a value that is either known or not, with no range in between.
template <class T>
class Maybe {
 public:
  Maybe() = default;
  explicit Maybe(T value) : value_(value), known_(true) {}
  static Maybe Any() { return {}; }
  static Maybe Undefined(Fault fault) {
    Maybe maybe;
    maybe.fault_ = fault;
    return maybe;
  }

  Fault fault() const { return fault_; }
  bool known() const { return known_; }
  T value() const { return value_; }

 private:
  T value_{};
  bool known_ = false;
  Fault fault_ = Fault::kNone;
};

using Text = Maybe<std::string_view>;
using Tensor = Maybe<const TensorSpec*>;

Truth operator==(const Text& a, const Text& b);
inline Truth operator!=(const Text& a, const Text& b) { return !(a == b); }
Size Len(const Text& text);

// A view refers to what it was made from, which must outlive it.
inline Size ViewOf(int64_t value) { return value; }
inline Size ViewOf(DType dtype) { return static_cast<int64_t>(dtype); }
inline Real ViewOf(float value) { return Real(value); }
inline Truth ViewOf(bool value) { return Is(value); }
inline Text ViewOf(const std::string& text) { return Text(text); }

inline Tensor ViewOf(const TensorSpec& spec) {
  return spec.present ? Tensor(&spec) : Tensor::Undefined(Fault::kAbsent);
}

inline List<Size> ViewOf(const Shape& shape) {
  const auto load = [](const Source& source, int64_t axis) {
    return (*static_cast<const Shape*>(source.data))[static_cast<int>(axis)];
  };
  return {load, Source{&shape}, shape.rank()};
}

template <class T>
auto ViewOf(const std::vector<T>& items) {
  using Item = decltype(ViewOf(std::declval<T>()));
  const auto load = [](const Source& source, int64_t index) -> Item {
    return ViewOf((*static_cast<const std::vector<T>*>(source.data))[index]);
  };
  return List<Item>(load, Source{&items}, static_cast<int64_t>(items.size()));
}

template <class T>
auto ViewOf(const std::optional<T>& value) {
  return value ? ViewOf(*value) : UndefinedAs<decltype(ViewOf(*value))>(Fault::kAbsent);
}

// A `shape` attribute of an op that is only declared, in which -1 and [-2] stand for the unknown.
List<Size> PartialShape(const List<Size>& dims);

// For a list that the call brings. The longer it is, the more steps the rules may take.
template <class T>
List<T> Given(const List<T>& list) {
  if (list.known()) AllowStepsFor(list.size());
  return list;
}

// Only for the name of an input or an attribute.
template <class T>
Truth IsNone(const T& value) {
  return Is(FaultOf(value) == Fault::kAbsent);
}

template <class Enum>
Truth IsNone(const std::optional<Enum>& choice) {
  return Is(!choice);
}

template <class Attribute, class Enum>
Truth IsChoice(const Attribute& attribute, Enum choice) {
  return Is(attribute == choice);
}

List<Size> ShapeOf(const Tensor& tensor);

// In row-major order. T is Truth, Size or Real.
template <class T>
List<T> ElementsOf(const Tensor& tensor);

template <class T>
T ScalarOf(const Tensor& tensor) {
  const List<T> elements = ElementsOf<T>(tensor);
  if (elements.fault() != Fault::kNone) return UndefinedAs<T>(elements.fault());
  return elements.size() == 1 ? elements[0] : UnknownAs<T>();
}

template <class T>
T ScalarOf(const Tensor& tensor, const T& if_absent) {
  return tensor.fault() == Fault::kAbsent ? if_absent : ScalarOf<T>(tensor);
}

// As a refusal shows a value.
inline std::string Show(Size size) { return size.ToString(); }
inline std::string Show(const Real& real) { return real.ToString(); }
std::string Show(Truth truth);
std::string Show(const Text& text);

template <class T>
std::string Show(const List<T>& list) {
  constexpr int64_t kShown = 32;
  if (list.fault() != Fault::kNone) return Show(Size::Undefined(list.fault()));
  std::string text = "[";
  for (int64_t i = 0; i < list.size() && i < kShown; ++i)
    text += (i > 0 ? ", " : "") + Show(list[i]);
  if (list.size() > kShown) text += ", ";
  return text + (list.size() > kShown || !list.known() ? "...]" : "]");
}

// A tensor shows its shape.
inline std::string Show(const Tensor& tensor) { return "shape " + Show(ShapeOf(tensor)); }

}  // namespace opwright::rule
