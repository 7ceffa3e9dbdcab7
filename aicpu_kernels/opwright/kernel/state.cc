#include "opwright/kernel/state.h"

#include <cstring>

#include "opwright/base/status.h"

namespace opwright {

uint64_t StateReader::Read() {
  Expect(words_left() > 0, "it ends early");
  uint64_t word = 0;
  std::memcpy(&word, bytes_.data(), sizeof word);
  bytes_.remove_prefix(sizeof word);
  return word;
}

void StateReader::Expect(bool condition, const char* problem) {
  if (!condition) Fail(InvalidArgument("the saved state cannot be restored: ", problem));
}

}  // namespace opwright
