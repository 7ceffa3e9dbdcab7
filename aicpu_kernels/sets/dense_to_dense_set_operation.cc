#include "generated/dense_to_dense_set_operation.h"

#include "sets/common/set_operation.h"

namespace opwright::ops::dense_to_dense_set_operation {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const sets::Operand<T> a(args.set1);
  const sets::Operand<T> b(args.set2);
  return sets::CombineSets(sets::Operation::Of(attrs.set_operation), args.group, a, b,
                           sets::ResultOf(args));
}

OPWRIGHT_DEFINE_DENSE_TO_DENSE_SET_OPERATION

}  // namespace opwright::ops::dense_to_dense_set_operation
