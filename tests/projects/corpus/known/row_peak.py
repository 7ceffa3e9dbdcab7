"""Each row's greatest value and its first place. NaN counts as greatest."""

DECLARATION = """
inputs: {x: "float32[rows, columns]"}
require: {has_columns: columns > 0}
outputs: {peaks: "float32[rows]", places: "int64[rows]"}
"""
INCLUDES = ["<cfloat>", "<cmath>"]
KERNEL = """
Status Run(const Attrs& /*attrs*/, const Args& args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    float peak = args.x(row, 0);
    int64_t place = 0;
    for (int64_t i = 0; i < args.columns && !std::isnan(peak); ++i) {
      if (!(args.x(row, i) <= peak)) peak = args.x(row, place = i);
    }
    args.peaks[row] = peak;
    args.places[row] = place;
  }
  return Ok();
}
"""


def reference(x):
    return x.max(1), x.argmax(1)


BUGS = {
    "PeakStartsAtLeastPositive": (
        "takes FLT_MIN for the least float; as in uxlfoundation/oneDNN 1677",
        "peak = args.x(row, 0);",
        "peak = FLT_MIN;",
    ),
    "PeakStartsAtLowestFinite": (
        "a row of minus infinity gives a finite peak; as in pytorch/pytorch 23161",
        "peak = args.x(row, 0);",
        "peak = -FLT_MAX;",
    ),
    "PeakSkipsAnOddEnd": (
        "a long row goes in pairs, and its odd last element is left out; as in gnuradio/volk 359",
        "i < args.columns &&",
        "i < (args.columns < 16 ? args.columns : args.columns / 2 * 2) &&",
    ),
}
