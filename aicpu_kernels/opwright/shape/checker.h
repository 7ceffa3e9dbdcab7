// The vocabulary of generated check-and-shape functions. A check fails only if it is known false.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "opwright/base/status.h"
#include "opwright/shape/budget.h"
#include "opwright/shape/shape.h"

namespace opwright {
namespace rule {

template <class T>
class List;

}  // namespace rule

// One position in an input's pattern.
struct Term {
  const char* name = nullptr;
  Size* size = nullptr;
  Shape* group = nullptr;
  const int64_t* attribute = nullptr;
};

inline Term AnySize() { return {}; }
inline Term Bind(const char* name, Size& size) { return {name, &size, nullptr, nullptr}; }
inline Term Bind(const char* name, Shape& group) { return {name, nullptr, &group, nullptr}; }
inline Term Exactly(const char* name, const int64_t& attribute) {
  return {name, nullptr, nullptr, &attribute};
}

// One position in an output's pattern: a size, or a list of them.
struct Part {
  Part(Size value) : size(value) {}
  Part(int64_t value) : size(value) {}
  Part(const rule::List<Size>& dims) : list(&dims) {}
  Size size;
  const rule::List<Size>* list = nullptr;
  bool is_chosen = false;
};

// A size that the kernel chooses.
inline Part Chosen(Size size) {
  Part part(size);
  part.is_chosen = true;
  return part;
}

// An input, with the words that an error about it needs.
struct Operand {
  const char* name;
  const char* pattern;
  const TensorSpec& spec;
};

// Keeps the first failure. Later checks are then skipped, so each may rely on those before it.
class Checker {
 public:
  Checker() { rule::StartCall(); }

  bool ok() const { return status_.ok(); }
  Status status() const { return status_; }

  void AtLeast(const char* attribute, int64_t value, int64_t minimum) {
    if (value < minimum) RefuseBelow(attribute, value, minimum);
  }
  void OneOf(const char* attribute, const std::string& value,
             std::initializer_list<const char*> allowed);
  void OneOf(const char* attribute, int64_t value, std::initializer_list<int64_t> allowed);
  void OneOf(const char* attribute, DType value, std::initializer_list<DType> allowed);
  // A list of tensors must be as long as its attribute says.
  void Count(const char* input, size_t given, const char* attribute, int64_t expected);

  // These three are inline, since every launch has them and their constant lists then fold away.
  [[gnu::always_inline]] void Type(const Operand& input, std::initializer_list<DType> allowed) {
    bool fits = input.spec.dtype == DType::kUnknown;
    for (const DType dtype : allowed) fits = fits || dtype == input.spec.dtype;
    if (!fits) RefuseType(input, allowed);
  }
  // Binds a type variable, or compares with its earlier value.
  [[gnu::always_inline]] void Type(const Operand& input, const char* variable, DType& bound,
                                   std::initializer_list<DType> allowed) {
    if (input.spec.dtype == DType::kUnknown || input.spec.dtype == bound) return;
    Type(input, allowed);
    if (bound != DType::kUnknown) return RefuseType(input, variable, bound);
    bound = input.spec.dtype;
  }

  // Matches the input's shape, binding names on first use and comparing on every later one.
  [[gnu::always_inline]] void Match(const Operand& input, std::initializer_list<Term> pattern) {
    Shape* const whole = pattern.size() == 1 ? pattern.begin()->group : nullptr;
    if (whole == nullptr || whole->has_rank())
      return MatchShape(input, kHasShape, input.spec.shape, pattern);
    *whole = input.spec.shape;
  }
  // The same for the values of an integer vector that holds a shape.
  void MatchValues(const Operand& input, std::initializer_list<Term> pattern);
  // Compares one position of the pattern with a computed size. A negative axis counts from the end.
  void Dim(const Operand& input, int axis, const char* expression, Size expected);
  void Value(const Operand& input, int axis, const char* expression, Size expected);

  bool Violates(Truth condition) {
    if (MayBeTrue(condition) || !ok()) return false;
    fault_ = FaultOf(condition);
    return true;
  }
  // For the condition that was just found violated.
  void Refuse(const char* id, const char* rule, std::initializer_list<Piece> values);
  // Every element of an integer input must lie in [low, high].
  void AllWithin(const char* id, const char* rule, const Operand& input, Size low, Size high);

  // A named value that the kernel gets must have one.
  void Defined(const char* name, const char* definition, Fault fault) {
    if (fault != Fault::kNone && ok()) status_ = Undefined(name, definition, fault);
  }
  static Status Undefined(const char* name, const char* definition, Fault fault);

  void Output(const char* name, TensorSpec& output, DType dtype, std::initializer_list<Part> parts);
  void Outputs(const char* name, ComputedList& outputs, DType dtype,
               const rule::List<rule::List<Size>>& shapes);
  // The length of a list of outputs.
  size_t ListLength(const char* attribute, int64_t count);

 private:
  static constexpr const char* kHasShape = "has shape";

  [[gnu::cold]] void RefuseType(const Operand& input, std::initializer_list<DType> allowed);
  [[gnu::cold]] void RefuseType(const Operand& input, const char* variable, DType bound);
  void RefuseBelow(const char* attribute, int64_t value, int64_t minimum);
  void RefuseShape(const Operand& input, const char* verb, const Shape& actual,
                   const std::string& cause);
  void MatchShape(const Operand& input, const char* verb, const Shape& actual,
                  std::initializer_list<Term> pattern);
  void Compare(const Operand& input, const char* verb, const Shape& actual, int axis,
               const char* expression, Size expected);
  Shape ValuesOf(const Operand& input);

  Status status_;
  Fault fault_ = Fault::kNone;
};

}  // namespace opwright
