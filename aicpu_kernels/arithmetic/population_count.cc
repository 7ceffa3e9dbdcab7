#include "generated/population_count.h"

#include "opwright/algorithms/elementwise.h"

namespace opwright::ops::population_count {
namespace {

// Sums neighbouring fields of doubling width. Unlike the instruction, this vectorises everywhere.
template <class Word>
Word CountBits(Word word) {
  constexpr auto kOnes = static_cast<Word>(~Word{0});
  word -= word >> 1 & kOnes / 3;
  word = (word & kOnes / 5) + (word >> 2 & kOnes / 5);
  word = (word + (word >> 4)) & kOnes / 17;
  if constexpr (sizeof(Word) > 1) word += word >> 8;
  if constexpr (sizeof(Word) > 2) word += word >> 16;
  if constexpr (sizeof(Word) > 4) word += word >> 32;
  return word & 0x7F;
}

}  // namespace

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  Map(args.x, args.y,
      [](T value) { return CountBits(static_cast<std::make_unsigned_t<T>>(value)); });
  return Ok();
}

OPWRIGHT_DEFINE_POPULATION_COUNT

}  // namespace opwright::ops::population_count
