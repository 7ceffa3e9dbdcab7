#include "generated/mul.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::mul {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  MapPair(args.x, args.y, args.z, [](auto x, auto y) { return Wrapping(x) * Wrapping(y); });
  return Ok();
}

OPWRIGHT_DEFINE_MUL

}  // namespace opwright::ops::mul
