// Set operations over every group of two operands, whichever of them are sparse.
#pragma once

#include "sets/common/groups.h"
#include "sets/common/operation.h"

namespace opwright::sets {

template <class T>
class Operand {
 public:
  explicit Operand(In<T> dense)
      : groups_(Groups::Dense(dense.size(), dense.dims().back())), values_(dense.data()) {}

  Operand(const char* name, In<int64_t> indices, In<T> values, In<int64_t> shape, bool validate)
      : groups_(Groups::Sparse(name, indices, {shape.data(), shape.size()}, validate)),
        values_(values.data()) {
    if (groups_.order() == nullptr) return;
    reordered_ = Buffer<T>(values.size());
    for (int64_t i = 0; i < values.size(); ++i) reordered_[i] = values[groups_.order()[i]];
    values_ = reordered_.data();
  }

  const Groups& groups() const { return groups_; }

  Span<T> ValuesOf(const Groups::Stretch& stretch) const {
    return {values_ + stretch.begin, stretch.size()};
  }

  // The values of `group`, which moves the cursor past it.
  Row<T> Take(Groups::Cursor& cursor, int64_t group) const {
    const T* const first = values_ + cursor.position();
    return {first, cursor.Take(group), values_ + groups_.size()};
  }

 private:
  Groups groups_;
  const T* values_;
  Buffer<T> reordered_;
};

template <class T>
struct Result {
  Bounded<int64_t> indices;
  Bounded<T> values;
  Out<int64_t> shape;
};

// The set ops' generated structs differ in type, but not in these names.
template <class T, template <class> class Args>
Result<T> ResultOf(const Args<T>& args) {
  return {args.result_indices, args.result_values, args.result_shape};
}

// `leading` is the shape without its last dimension.
template <class T>
Status CombineSets(Operation operation, Dims leading, const Operand<T>& a, const Operand<T>& b,
                   const Result<T>& result);

template <class T>
Status CountSets(const Operand<T>& sets, Out<int32_t> sizes);

}  // namespace opwright::sets
