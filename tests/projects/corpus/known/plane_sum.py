"""The sum of each plane of a batch of images, whose rank only a requirement states."""

DECLARATION = """
inputs: {x: "int32[*dims]"}
require: {is_a_batch: len(dims) == 4}
outputs: {y: "int64[*dims[:2]]"}
"""
INCLUDES = ["<numeric>"]
KERNEL = """
Status Run(const Attrs& /*attrs*/, const Args& args) {
  const int64_t area = args.dims[2] * args.dims[3];
  for (int64_t i = 0; i < args.y.size(); ++i) {
    const int32_t* plane = args.x.data() + i * area;
    args.y[i] = std::accumulate(plane, plane + area, int64_t{0});
  }
  return Ok();
}
"""


def reference(x):
    return x.sum((2, 3))


BUGS = {"PlaneAreaIsShort": ("keeps the area in 16 bits", "int64_t area", "uint16_t area")}
