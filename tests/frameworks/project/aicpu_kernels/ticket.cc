#include "generated/ticket.h"

namespace opwright::ops::ticket {

struct State : KernelState {
  explicit State(const Attrs& /*attrs*/) {}
  void Save(StateWriter& writer) const override { writer.Write(count); }
  void Restore(StateReader& reader) override { count = reader.Read(); }
  uint64_t count = 0;
};

Status Run(const Attrs& /*attrs*/, const Args& args, State& state) {
  args.number() = static_cast<int64_t>(++state.count);
  return Ok();
}

OPWRIGHT_DEFINE_TICKET

}  // namespace opwright::ops::ticket
