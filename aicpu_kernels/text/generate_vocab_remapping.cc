#include "generated/generate_vocab_remapping.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "opwright/algorithms/text_file.h"

namespace opwright::ops::generate_vocab_remapping {
namespace {

// Up to `limit` words, or all of them for -1. A word's number is that of its line, so a blank line
// before the last word could mean two things.
std::vector<String> ReadWords(TextFile& file, int64_t limit) {
  std::vector<String> words;
  words.reserve(file.Text().size() / 8);
  LineReader lines(file.Text());
  for (String line; static_cast<int64_t>(words.size()) != limit && lines.Next(line);) {
    if (line.empty()) continue;
    if (lines.number() != static_cast<int64_t>(words.size()) + 1) {
      Fail(InvalidArgument(
          file.Label(), ", line ", words.size() + 1,
          " is blank, which makes the numbers of later words ambiguous; remove it"));
    }
    words.push_back(line);
  }
  if (words.size() >= UINT32_MAX) Fail(InvalidArgument(file.Label(), " has too many words"));
  // A word may end in a space, but when all do that is the file's padding.
  const auto is_padded = [](String word) { return word.back() == ' ' || word.back() == '\t'; };
  if (!std::all_of(words.begin(), words.end(), is_padded)) return words;
  for (String& word : words) word = word.substr(0, word.find_last_not_of(" \t") + 1);
  return words;
}

// From words to their numbers: an open-addressed table whose slots are fetched ahead of use.
class WordIndex {
 public:
  WordIndex(Span<String> words, const TextFile& file)
      : words_(words),
        mask_(UINT64_MAX >> (__builtin_clzll(words.size() | 1) - 1)),
        slots_(static_cast<int64_t>(mask_) + 1, {0, kFree}) {
    ForEach(words, [&](int64_t number, Slot& slot, uint32_t tag) {
      if (slot.number != kFree) {
        Fail(InvalidArgument(file.Label(), ", line ", number + 1, ": '",
                             words[number].substr(0, 60), "' repeats line ", slot.number + 1));
      }
      slot = {tag, static_cast<uint32_t>(number)};
    });
  }

  void Find(Span<String> words, int64_t* numbers) const {
    ForEach(words, [=](int64_t i, const Slot& slot, uint32_t /*tag*/) {
      numbers[i] = slot.number == kFree ? -1 : int64_t{slot.number};
    });
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Slot {
    uint32_t tag;
    uint32_t number;
  };

  // Calls visit(position, slot, tag) with the slot that holds each word, or would.
  template <class Visit>
  void ForEach(Span<String> words, Visit visit) const {
    constexpr int64_t kBatch = 32;
    for (int64_t start = 0; start < words.size(); start += kBatch) {
      const int64_t length = std::min(kBatch, words.size() - start);
      uint64_t hashes[kBatch];
      for (int64_t i = 0; i < length; ++i) {
        hashes[i] = std::hash<String>()(words[start + i]);
        __builtin_prefetch(&slots_[hashes[i] & mask_]);
      }
      for (int64_t i = 0; i < length; ++i) {
        const auto tag = static_cast<uint32_t>(hashes[i] >> 32);
        uint64_t at = hashes[i] & mask_;
        while (slots_[at].number != kFree &&
               (slots_[at].tag != tag || words_[slots_[at].number] != words[start + i])) {
          at = (at + 1) & mask_;
        }
        visit(start + i, slots_[at], tag);
      }
    }
  }

  Span<String> words_;
  uint64_t mask_;
  Buffer<Slot> slots_;
};

}  // namespace

Status Run(const Attrs& attrs, const Args& args) {
  TextFile new_file("new_vocab_file", std::string(args.new_vocab_file()));
  TextFile old_file("old_vocab_file", std::string(args.old_vocab_file()));
  const std::vector<String> new_words = ReadWords(new_file, -1);
  const std::vector<String> old_words = ReadWords(old_file, attrs.old_vocab_size);
  if (attrs.new_vocab_offset > static_cast<int64_t>(new_words.size()) - attrs.num_new_vocab) {
    return InvalidArgument("new_vocab_offset is ", attrs.new_vocab_offset, " and num_new_vocab is ",
                           attrs.num_new_vocab, ", but ", new_file.Label(), " has only ",
                           new_words.size(), " words");
  }
  if (attrs.old_vocab_size > static_cast<int64_t>(old_words.size())) {
    return InvalidArgument("old_vocab_size is ", attrs.old_vocab_size, ", but ", old_file.Label(),
                           " has only ", old_words.size(), " words");
  }
  const WordIndex index(old_words, old_file);
  ParallelFor(attrs.num_new_vocab, 1024, [&](int64_t begin, int64_t end) {
    index.Find({new_words.data() + attrs.new_vocab_offset + begin, end - begin},
               args.remapping.data() + begin);
  });
  args.num_present() = static_cast<int32_t>(
      attrs.num_new_vocab - std::count(args.remapping.begin(), args.remapping.end(), -1));
  return Ok();
}

OPWRIGHT_DEFINE_GENERATE_VOCAB_REMAPPING

}  // namespace opwright::ops::generate_vocab_remapping
