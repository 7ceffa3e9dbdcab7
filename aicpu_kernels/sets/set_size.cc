#include "generated/set_size.h"

#include "sets/common/set_operation.h"

namespace opwright::ops::set_size {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const sets::Operand<T> operand("set_indices", args.set_indices, args.set_values, args.set_shape,
                                 attrs.validate_indices);
  return sets::CountSets(operand, args.size);
}

OPWRIGHT_DEFINE_SET_SIZE

}  // namespace opwright::ops::set_size
