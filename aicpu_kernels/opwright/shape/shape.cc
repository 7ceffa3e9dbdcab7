#include "opwright/shape/shape.h"

#include "opwright/base/status.h"

namespace opwright {

Shape Shape::Of(Dims dims) {
  Shape shape = Scalar();
  for (const int64_t dim : dims) shape.Append(dim < 0 ? Size() : Size(dim));
  return shape;
}

std::string Shape::ToString() const {
  if (!has_rank()) return "[...]";
  std::string text = "[";
  for (int axis = 0; axis < rank_; ++axis) {
    text += (axis > 0 ? ", " : "") + (*this)[axis].ToString();
  }
  return text + "]";
}

void Shape::FailForRank() {
  Fail(InvalidArgument("a tensor has more than ", kMaxRank, " dimensions, which is the limit"));
}

Size Len(const Shape& shape) { return shape.has_rank() ? Size(shape.rank()) : Size(); }

Size At(const Shape& shape, Size index) {
  if (!shape.has_rank() || !index.known()) return index.undefined() ? index : Size();
  const int64_t axis = index.value() < 0 ? index.value() + shape.rank() : index.value();
  return axis >= 0 && axis < shape.rank() ? shape[static_cast<int>(axis)]
                                          : Size::Undefined(Fault::kIndex);
}

Size Product(const Shape& shape) {
  if (!shape.has_rank()) return {};
  Size product = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    // Zero wins even over factors whose product has overflowed.
    if (shape[axis].max() == 0) return 0;
    product = product * shape[axis];
  }
  return product;
}

}  // namespace opwright
