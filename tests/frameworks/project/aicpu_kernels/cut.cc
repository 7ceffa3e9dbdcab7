#include "generated/cut.h"

namespace opwright::ops::cut {

Status Run(const Attrs& /*attrs*/, const Args& args) {
  int64_t at = 0;
  for (const auto& part : args.parts) {
    for (float& value : part) value = args.x[at++];
  }
  for (float& value : args.rest) value = args.x[at++];
  args.length() = at;
  return Ok();
}

OPWRIGHT_DEFINE_CUT

}  // namespace opwright::ops::cut
