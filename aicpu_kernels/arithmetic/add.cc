#include "generated/add.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::add {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  MapPair(args.x, args.y, args.z, [](auto x, auto y) { return Wrapping(x) + Wrapping(y); });
  return Ok();
}

OPWRIGHT_DEFINE_ADD

}  // namespace opwright::ops::add
