"""Transposes a tensor: axis i of the result is axis perm[i] of the input."""

import numpy as np

DECLARATION = """
types: {T: [int8, int64, float32]}
inputs: {x: "T[*dims]"}
attrs: {perm: "list[int]"}
require: {is_permutation: sorted(perm) == list(range(len(dims)))}
outputs:
  y: T[*[dims[p] for p in perm]]
"""
INCLUDES = ["<algorithm>", "<vector>"]
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.x.size() == 0) return Ok();
  const int rank = args.x.rank();
  bool unchanged = true;
  for (int d = 0; d < rank; ++d) unchanged = unchanged && attrs.perm[d] == d;
  if (unchanged) {
    std::copy(args.x.begin(), args.x.end(), args.y.begin());
    return Ok();
  }
  std::vector<int64_t> strides(rank, 1), steps(rank);
  for (int d = rank - 2; d >= 0; --d) strides[d] = strides[d + 1] * args.x.dim(d + 1);
  for (int d = 0; d < rank; ++d) steps[d] = strides[attrs.perm[d]];
  std::vector<int64_t> index(rank, 0);
  int64_t from = 0;
  for (int64_t to = 0; to < args.y.size(); ++to) {
    args.y[to] = args.x[from];
    for (int d = rank - 1; d >= 0; --d) {
      from += steps[d];
      if (++index[d] < args.y.dim(d)) break;
      from -= steps[d] * index[d];
      index[d] = 0;
    }
  }
  return Ok();
}
"""


def reference(x, perm):
    return np.transpose(x, [int(axis) for axis in perm]).copy()


BUGS = {
    "PermuteUsesInverse": (
        "applies the inverse permutation to the strides, which is the same for a plain swap",
        "steps[d] = strides[attrs.perm[d]];",
        "steps[attrs.perm[d]] = strides[d];",
    ),
    "PermuteSameShapeIsCopy": (
        "takes an unchanged shape for an unchanged layout",
        "attrs.perm[d] == d;",
        "args.y.dim(d) == args.x.dim(d);",
    ),
    "PermuteAssumesRankFive": (
        "keeps coordinates in an array of five, the rank of NCDHW, without checking the rank",
        "std::vector<int64_t> index(rank, 0);",
        "int64_t index[5] = {};",
    ),
}
