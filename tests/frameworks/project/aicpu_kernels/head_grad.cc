#include "generated/head_grad.h"

#include <algorithm>

namespace opwright::ops::head_grad {

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  std::fill(args.grad_x.begin(), args.grad_x.end(), T(0));
  std::copy(args.grad_y.begin(), args.grad_y.end(), args.grad_x.begin());
  return Ok();
}

OPWRIGHT_DEFINE_HEAD_GRAD

}  // namespace opwright::ops::head_grad
