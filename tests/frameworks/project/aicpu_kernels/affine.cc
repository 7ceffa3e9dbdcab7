#include "generated/affine.h"

namespace opwright::ops::affine {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  for (int64_t i = 0; i < args.x.size(); ++i) {
    const T scale = args.scale ? (*args.scale)[i % args.n] : T(1);
    args.y[i] = T(attrs.gain) * args.x[i] * scale + args.shift();
  }
  return Ok();
}

OPWRIGHT_DEFINE_AFFINE

}  // namespace opwright::ops::affine
