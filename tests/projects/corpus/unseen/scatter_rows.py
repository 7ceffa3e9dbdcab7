"""Scatters rows into a copy of a table, in order; a negative index counts from the end."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs:
  table: T[rows, width]
  indices: int64[n]
  updates: T[n, width]
attrs: {combine: "enum[assign, add, max] = assign"}
require: {indices_in_range: all(-rows <= indices < rows)}
outputs: {y: "T[rows, width]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", '"opwright/kernel/element.h"']
KERNEL = """
template <class T>
T Combined(CombineChoice how, T old, T update) {
  if (how == CombineChoice::kAdd) return static_cast<T>(Wrapping(old) + Wrapping(update));
  if (how == CombineChoice::kMax) return (update > old || std::isnan(update)) ? update : old;
  return update;
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.y.size() == 0) return Ok();
  std::copy(args.table.begin(), args.table.end(), args.y.begin());
  const auto apply = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      int64_t row = args.indices[i];
      if (row < 0) row += args.rows;
      T* target = args.y.data() + IndexBelow(row, args.rows) * args.width;
      for (int64_t j = 0; j < args.width; ++j) {
        target[j] = Combined(attrs.combine, target[j], args.updates(i, j));
      }
    }
  };
  apply(0, args.n);
  return Ok();
}
"""


def reference(table, indices, updates, combine):
    y = table.copy()
    with np.errstate(all="ignore"):
        for row, update in zip(indices, updates, strict=True):
            if combine == "add":
                y[row] += update
            elif combine == "max":
                y[row] = np.where((update > y[row]) | np.isnan(update), update, y[row])
            else:
                y[row] = update
    return y


BUGS = {
    "ScatterParallelDuplicates": (
        "splits the updates among threads, although indices may repeat (a data race)",
        "apply(0, args.n);",
        "ParallelFor(args.n, std::max<int64_t>(1, 4096 / args.width), apply);",
    ),
    "ScatterWrapsByIndexCount": (
        "wraps a negative index by the number of updates and not of rows",
        "row += args.rows;",
        "row += args.n;",
    ),
    "ScatterMaxDropsNan": (
        "std::max ignores an update that is NaN",
        "(update > old || std::isnan(update)) ? update : old",
        "std::max(old, update)",
    ),
}
