#include "generated/squeeze.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::squeeze {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  Copy(args.input, args.output);
  return Ok();
}

OPWRIGHT_DEFINE_SQUEEZE

}  // namespace opwright::ops::squeeze
