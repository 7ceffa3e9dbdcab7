#include "generated/shapes/squeeze.h"

namespace opwright::ops::squeeze {

Status RemoveUnitDims(const Attrs& attrs, const Inputs& /*in*/, const Symbols& symbols,
                      Outputs& out) {
  const Shape& dims = symbols.dims;
  if (!dims.has_rank()) return Ok();
  bool listed[kMaxRank] = {};
  for (const int64_t axis : attrs.squeeze_dims) {
    if (At(dims, axis).undefined() || (At(dims, axis) == 1) == Truth::kFalse) {
      return InvalidArgument("squeeze_dims holds ", axis, ", but the input has shape ",
                             dims.ToString(), ", with no such dimension of size 1");
    }
    listed[axis < 0 ? axis + dims.rank() : axis] = true;
  }
  Shape kept = Shape::Scalar();
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const Truth removed = attrs.squeeze_dims.empty() ? dims[axis] == 1 : Is(listed[axis]);
    if (removed == Truth::kUnknown) return Ok();
    if (removed == Truth::kFalse) kept.Append(dims[axis]);
  }
  out.output.shape = kept;
  return Ok();
}

}  // namespace opwright::ops::squeeze
