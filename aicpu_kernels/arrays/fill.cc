#include "generated/fill.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::fill {

template <class T, class Index>
Status Run(const Attrs& /*attrs*/, const Args<T, Index>& args) {
  Fill<T>(args.value, args.output);
  return Ok();
}

OPWRIGHT_DEFINE_FILL

}  // namespace opwright::ops::fill
