#include "generated/join_grad.h"

namespace opwright::ops::join_grad {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  int64_t at = 0;
  for (const auto& gradient : args.grad_xs) {
    for (T& value : gradient) value = args.grad_y[at++] * args.weight();
  }
  return Ok();
}

OPWRIGHT_DEFINE_JOIN_GRAD

}  // namespace opwright::ops::join_grad
