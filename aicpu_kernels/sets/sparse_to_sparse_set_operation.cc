#include "generated/sparse_to_sparse_set_operation.h"

#include "sets/common/set_operation.h"

namespace opwright::ops::sparse_to_sparse_set_operation {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const sets::Operand<T> a("set1_indices", args.set1_indices, args.set1_values, args.set1_shape,
                           attrs.validate_indices);
  const sets::Operand<T> b("set2_indices", args.set2_indices, args.set2_values, args.set2_shape,
                           attrs.validate_indices);
  return sets::CombineSets(sets::Operation::Of(attrs.set_operation), args.group, a, b,
                           sets::ResultOf(args));
}

OPWRIGHT_DEFINE_SPARSE_TO_SPARSE_SET_OPERATION

}  // namespace opwright::ops::sparse_to_sparse_set_operation
