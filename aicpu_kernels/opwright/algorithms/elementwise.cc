#include "opwright/algorithms/elementwise.h"

#include <cstring>

namespace opwright {
namespace {

template <class Word>
void FillWords(const void* element, void* to, int64_t count) {
  Word word = 0;
  std::memcpy(&word, element, sizeof word);
  Generate(Out<Word>(static_cast<Word*>(to), {count}),
           [word](int64_t /*position*/) { return word; });
}

}  // namespace

void CopyBytes(const void* from, void* to, int64_t bytes) {
  ParallelFor(bytes, 8 * kElementGrain, [=](int64_t begin, int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  });
}

void FillBytes(const void* element, int element_size, void* to, int64_t count) {
  switch (element_size) {
    case 1: return FillWords<uint8_t>(element, to, count);
    case 2: return FillWords<uint16_t>(element, to, count);
    case 4: return FillWords<uint32_t>(element, to, count);
    default: return FillWords<uint64_t>(element, to, count);
  }
}

}  // namespace opwright
