"""Each row's mean, by Eigen, whose rounding depends on where the row lies in memory."""

DECLARATION = """
types: {T: [float32, float64]}
inputs: {x: "T[rows, columns]"}
outputs: {y: "T[rows]"}
"""
INCLUDES = ["<Eigen/Core>"]
KERNEL = """
template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  using Row = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>>;
  for (int64_t row = 0; row < args.rows; ++row) {
    args.y[row] = Row(args.x.data() + row * args.columns, args.columns).sum() / T(args.columns);
  }
  return Ok();
}
"""


def reference(x):
    return x.mean(1)


BUGS = {"MeanDividesByRows": ("swaps the dimensions", "T(args.columns)", "T(args.rows)")}
