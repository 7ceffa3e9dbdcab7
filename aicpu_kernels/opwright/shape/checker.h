// The vocabulary of generated check-and-shape functions. A check fails only if it is known false.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "opwright/base/status.h"
#include "opwright/shape/shape.h"

namespace opwright {

// One position in an input's pattern.
struct Term {
  const char* name = nullptr;
  Size* size = nullptr;
  Shape* group = nullptr;
  const int64_t* attribute = nullptr;
};

inline Term Any() { return {}; }
inline Term Bind(const char* name, Size& size) { return {name, &size, nullptr, nullptr}; }
inline Term Bind(const char* name, Shape& group) { return {name, nullptr, &group, nullptr}; }
inline Term Exactly(const char* name, const int64_t& attribute) {
  return {name, nullptr, nullptr, &attribute};
}

// One position in an output's pattern: a size, or a group of them.
struct Part {
  Part(Size value) : size(value) {}
  Part(int64_t value) : size(value) {}
  Part(const Shape& dims) : group(&dims) {}
  Size size;
  const Shape* group = nullptr;
};

// An input, with the words that an error about it needs.
struct Operand {
  const char* name;
  const char* pattern;
  const TensorSpec& spec;
};

// Keeps the first failure. Later checks are then skipped, so each may rely on those before it.
class Checker {
 public:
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

  void Type(const Operand& input, std::initializer_list<DType> allowed);
  // Binds a type variable, or compares with its earlier value.
  void Type(const Operand& input, const char* variable, DType& bound,
            std::initializer_list<DType> allowed);

  // Matches the input's shape, binding names on first use and comparing on every later one.
  void Match(const Operand& input, std::initializer_list<Term> pattern);
  // The same for the values of an integer vector that holds a shape.
  void MatchValues(const Operand& input, std::initializer_list<Term> pattern);
  // Compares one position of the pattern with a computed size. A negative axis counts from the end.
  void Dim(const Operand& input, int axis, const char* expression, Size expected);
  void Value(const Operand& input, int axis, const char* expression, Size expected);

  bool Violates(Truth condition) const {
    return (condition == Truth::kFalse || condition == Truth::kUndefined) && ok();
  }
  void Refuse(const char* id, const char* rule, std::initializer_list<Piece> values);
  // Every element of an integer input must lie in [low, high].
  void AllWithin(const char* id, const char* rule, const Operand& input, Size low, Size high);

  Shape Broadcast(const Shape& a, const Shape& b);
  void Output(const char* name, TensorSpec& output, DType dtype, std::initializer_list<Part> parts);
  // The length of a list of outputs.
  size_t ListLength(const char* attribute, int64_t count);

 private:
  void RefuseBelow(const char* attribute, int64_t value, int64_t minimum);
  void RefuseShape(const Operand& input, const char* verb, const Shape& actual,
                   const std::string& cause);
  void MatchShape(const Operand& input, const char* verb, const Shape& actual,
                  std::initializer_list<Term> pattern);
  void Compare(const Operand& input, const char* verb, const Shape& actual, int axis,
               const char* expression, Size expected);
  Shape ValuesOf(const Operand& input);

  Status status_;
};

template <class T>
Size Len(const std::vector<T>& list) {
  return static_cast<int64_t>(list.size());
}

inline Size Len(const std::string& text) { return static_cast<int64_t>(text.size()); }

}  // namespace opwright
