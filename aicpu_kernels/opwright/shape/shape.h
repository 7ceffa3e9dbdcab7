#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "opwright/base/dtype.h"
#include "opwright/base/span.h"
#include "opwright/shape/size.h"

namespace opwright {

constexpr int kMaxRank = 32;

// A shape whose rank and dimensions may be unknown. It lives on the stack, since every launch
// builds several.
class Shape {
 public:
  // Unknown rank.
  Shape() {}  // NOLINT(modernize-use-equals-default): value-initialising must not clear the arrays
  Shape(const Shape& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each element is copied onto itself
  Shape& operator=(const Shape& other) {
    rank_ = other.rank_;
    for (int axis = 0; axis < rank_; ++axis) Set(axis, other[axis]);
    return *this;
  }
  ~Shape() = default;

  static Shape Scalar() {
    Shape shape;
    shape.rank_ = 0;
    return shape;
  }
  // A negative entry is an unknown dimension.
  static Shape Of(Dims dims);

  bool has_rank() const { return rank_ >= 0; }
  int rank() const { return rank_; }
  // Unknown if the rank is.
  Size operator[](int axis) const { return has_rank() ? Size(min_[axis], max_[axis]) : Size(); }
  // Only for a shape that is fully known.
  Dims dims() const { return {min_, rank_}; }

  void Set(int axis, Size size) {
    min_[axis] = size.min();
    max_[axis] = size.max();
  }
  // Only for a shape with a rank.
  void Append(Size size) {
    if (rank_ == kMaxRank) FailForRank();
    Set(rank_++, size);
  }

  // "[4, ?, 0..17]", or "[...]" when the rank is unknown.
  std::string ToString() const;

 private:
  [[noreturn]] static void FailForRank();

  int rank_ = -1;
  int64_t min_[kMaxRank];
  int64_t max_[kMaxRank];
};

Size Len(const Shape& shape);
Size Product(const Shape& shape);
// A negative index counts from the end. One out of range is undefined.
Size At(const Shape& shape, Size index);

// What is known of a tensor. `data` is null while its values are not.
struct TensorSpec {
  DType dtype = DType::kUnknown;
  const void* data = nullptr;
  bool present = true;  // False for an optional input that was left out.
  // Of an output: one bit for each axis whose size the kernel chooses.
  uint32_t chosen_axes = 0;
  Shape shape;
};

// The outputs of a `for`. While its length is unknown it holds one spec, which stands for each.
struct ComputedList : std::vector<TensorSpec> {
  bool has_length = true;
};

}  // namespace opwright
