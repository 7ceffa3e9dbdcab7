#include "opwright/base/digest.h"

namespace opwright {

Digest& Digest::AddBytes(const void* data, size_t size) {
  const auto* bytes = static_cast<const char*>(data);
  size_t done = 0;
  // Independent lanes hide the latency of the multiplications on long lists.
  constexpr int kLanes = 4;
  if (size >= 1024) {
    Digest lanes[kLanes];
    for (uint64_t words[2 * kLanes]; done + sizeof words <= size; done += sizeof words) {
      std::memcpy(words, bytes + done, sizeof words);
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane].Mix(words[lane], words[lane + kLanes]);
    }
    for (const Digest& lane : lanes) Mix(lane.low_, lane.high_);
  }
  for (; done < size; done += 2 * sizeof(uint64_t)) {
    uint64_t words[2] = {};
    std::memcpy(words, bytes + done, size - done < sizeof words ? size - done : sizeof words);
    Mix(words[0], words[1]);
  }
  Mix(size, 0);
  return *this;
}

}  // namespace opwright
