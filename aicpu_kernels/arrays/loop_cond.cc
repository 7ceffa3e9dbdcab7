#include "generated/loop_cond.h"

namespace opwright::ops::loop_cond {

Status Run(const Attrs& /*attrs*/, const Args& args) {
  args.output() = args.input;
  return Ok();
}

OPWRIGHT_DEFINE_LOOP_COND

}  // namespace opwright::ops::loop_cond
