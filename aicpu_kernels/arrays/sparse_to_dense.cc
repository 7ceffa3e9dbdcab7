#include "generated/sparse_to_dense.h"

#include "opwright/algorithms/elementwise.h"
#include "opwright/algorithms/sparse_indices.h"

namespace opwright::ops::sparse_to_dense {

template <class T, class Index>
Status Run(const Attrs& attrs, const Args<T, Index>& args) {
  const Dims dims = args.dims;
  const int64_t entries = args.sparse_indices.size() / dims.size();
  const Index* const indices = args.sparse_indices.data();
  CheckSparseIndices("sparse_indices", indices, entries, dims, attrs.validate_indices, nullptr);
  Fill(args.default_value(), args.dense);

  // Only validated indices are known to be distinct, and so safe to write in any order.
  const auto scatter = [&](int64_t begin, int64_t end) {
    const int64_t value_step = args.sparse_values.rank();
    for (int64_t entry = begin; entry < end; ++entry) {
      int64_t position = 0;
      for (int64_t axis = 0; axis < dims.size(); ++axis) {
        position = (position * dims[axis]) + indices[(entry * dims.size()) + axis];
      }
      args.dense[position] = args.sparse_values[entry * value_step];
    }
  };
  attrs.validate_indices ? ParallelFor(entries, 8192, scatter) : scatter(0, entries);
  return Ok();
}

OPWRIGHT_DEFINE_SPARSE_TO_DENSE

}  // namespace opwright::ops::sparse_to_dense
