#include "generated/join.h"

namespace opwright::ops::join {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  int64_t at = 0;
  for (const auto& x : args.xs) {
    for (const T value : x) args.y[at++] = value * args.weight() + (args.extra ? 1 : 0);
  }
  return Ok();
}

OPWRIGHT_DEFINE_JOIN

}  // namespace opwright::ops::join
