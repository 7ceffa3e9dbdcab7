#include "generated/identity.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::identity {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  Copy(args.input, args.output);
  return Ok();
}

OPWRIGHT_DEFINE_IDENTITY

}  // namespace opwright::ops::identity
