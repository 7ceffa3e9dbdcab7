#include "generated/sparse_to_dense.h"

#include "opwright/algorithms/bisection.h"
#include "opwright/algorithms/elementwise.h"
#include "opwright/algorithms/sparse_indices.h"

namespace opwright::ops::sparse_to_dense {

namespace {

// With a constant rank, the loop over axes unrolls.
template <class T, class Index, class Rank>
void Scatter(const Args<T, Index>& args, int64_t entries, Rank rank, bool increasing) {
  const auto position = [rank, dims = args.dims,
                         indices = args.sparse_indices.data()](int64_t entry) {
    int64_t found = 0;
    for (int axis = 0; axis < rank; ++axis)
      found = (found * dims[axis]) + indices[(entry * rank) + axis];
    return found;
  };
  // Writes the entries from `entry` on that lie before `end`, and returns the next.
  const auto write = [=, dense = args.dense.data(), values = args.sparse_values.data(),
                      step = args.sparse_values.rank()](int64_t entry, int64_t end) {
    for (int64_t at = 0; entry < entries && (at = position(entry)) < end; ++entry)
      dense[at] = values[entry * step];
    return entry;
  };
  if (!increasing) {
    Fill(args.default_value(), args.dense);
    write(0, args.dense.size());
    return;
  }
  // Each stretch gets its entries while it is still in the cache.
  constexpr int64_t kStretch = 4096;
  ParallelFor(args.dense.size(), kElementGrain, [&](int64_t begin, int64_t end) {
    int64_t entry = LowerBound(0, entries, begin, position);
    for (; begin < end; begin += kStretch) {
      const int64_t length = std::min(kStretch, end - begin);
      Fill(args.default_value(), Out<T>(args.dense.data() + begin, {length}));
      entry = write(entry, begin + length);
    }
  });
}

}  // namespace

template <class T, class Index>
Status Run(const Attrs& attrs, const Args<T, Index>& args) {
  const auto rank = static_cast<int>(args.dims.size());
  const int64_t entries = args.sparse_indices.size() / rank;
  CheckSparseIndices("sparse_indices", args.sparse_indices.data(), entries, args.dims,
                     attrs.validate_indices, nullptr);
  if (rank == 2) {
    Scatter(args, entries, std::integral_constant<int, 2>(), attrs.validate_indices);
  } else {
    Scatter(args, entries, rank, attrs.validate_indices);
  }
  return Ok();
}

OPWRIGHT_DEFINE_SPARSE_TO_DENSE

}  // namespace opwright::ops::sparse_to_dense
