#include "generated/no_op.h"

namespace opwright::ops::no_op {

Status Run(const Attrs& /*attrs*/, const Args& /*args*/) { return Ok(); }

OPWRIGHT_DEFINE_NO_OP

}  // namespace opwright::ops::no_op
