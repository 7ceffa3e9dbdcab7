#include "opwright/shape/stamp.h"

#include <utility>

namespace opwright {
namespace {

// The words end with these, after those of `present`.
enum Word { kAttrsLow, kAttrsHigh, kStateLow, kStateHigh, kNamed, kInputs, kWordCount };

}  // namespace

std::optional<Stamp> Stamp::FromWords(std::vector<int64_t> words) {
  if (words.size() < kWordCount) return std::nullopt;
  const int64_t* const word = &words[words.size() - kWordCount];
  Stamp stamp{Digest(word[kAttrsLow], word[kAttrsHigh]),
              Digest(word[kStateLow], word[kStateHigh]),
              word[kNamed] != 0,
              word[kInputs],
              {}};
  words.resize(words.size() - kWordCount);
  stamp.present = std::move(words);
  return stamp;
}

std::vector<int64_t> Stamp::ToWords() const {
  std::vector<int64_t> words = present;
  for (const uint64_t word : {attrs.low(), attrs.high(), state.low(), state.high()}) {
    words.push_back(static_cast<int64_t>(word));
  }
  words.insert(words.end(), {named ? 1 : 0, inputs});
  return words;
}

}  // namespace opwright
