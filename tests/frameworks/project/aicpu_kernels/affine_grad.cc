#include "generated/affine_grad.h"

namespace opwright::ops::affine_grad {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  for (T& sum : args.grad_scale) sum = T(0);
  for (int64_t i = 0; i < args.x.size(); ++i) {
    const T upstream = T(attrs.gain) * args.grad_y[i];
    args.grad_x[i] = args.scale ? upstream * (*args.scale)[i % args.n] : upstream;
    args.grad_scale[i % args.n] += upstream * args.x[i];
  }
  return Ok();
}

OPWRIGHT_DEFINE_AFFINE_GRAD

}  // namespace opwright::ops::affine_grad
