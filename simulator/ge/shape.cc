// ge::Shape, and the shape functions that GE's headers offer ready-made.
#include <algorithm>

#include "graph/operator_reg.h"

namespace ge {

const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

Shape::Shape(std::vector<int64_t> dims) {
  if (std::count(dims.begin(), dims.end(), UNKNOWN_DIM_NUM) > 0) dims = {UNKNOWN_DIM_NUM};
  dims_ = std::make_shared<std::vector<int64_t>>(std::move(dims));
}

graphStatus Shape::SetDim(size_t axis, int64_t value) {
  if (axis >= dims_->size()) return GRAPH_FAILED;
  (*dims_)[axis] = value;
  return GRAPH_SUCCESS;
}

int64_t Shape::GetShapeSize() const {
  int64_t product = dims_->empty() ? 0 : 1;
  for (const int64_t dim : *dims_) {
    if (dim < 0) return UNKNOWN_DIM;
    if (__builtin_mul_overflow(product, dim, &product)) return 0;
  }
  return product;
}

}  // namespace ge

namespace opwright::sim {

OperatorFunction InferLikeInput(const char* input, const char* output) {
  return [=](ge::Operator& op) {
    // As in GE, the shape's range is lost.
    const ge::TensorDesc from = op.GetInputDescByName(input);
    ge::TensorDesc desc = op.GetOutputDescByName(output);
    desc.SetShape(from.GetShape());
    desc.SetDataType(from.GetDataType());
    return op.UpdateOutputDesc(output, desc);
  };
}

OperatorFunction InferBroadcast(const char* first, const char* second, const char* output) {
  return [=](ge::Operator& op) {
    std::vector<int64_t> longer = op.GetInputDescByName(first).GetShape().GetDims();
    std::vector<int64_t> shorter = op.GetInputDescByName(second).GetShape().GetDims();
    if (longer == ge::UNKNOWN_RANK || shorter == ge::UNKNOWN_RANK)
      longer = shorter = ge::UNKNOWN_RANK;
    if (longer.size() < shorter.size()) longer.swap(shorter);
    auto dim = longer.rbegin();
    for (auto other = shorter.rbegin(); other != shorter.rend(); ++other, ++dim) {
      if (*dim == 1 || (*dim < 0 && *other != 1)) *dim = *other;
      if (*other != *dim && *other != 1 && *other >= 0) return ge::GRAPH_FAILED;
    }
    ge::TensorDesc desc = op.GetOutputDescByName(output);
    desc.SetShape(ge::Shape(longer));
    return op.UpdateOutputDesc(output, desc);
  };
}

}  // namespace opwright::sim
