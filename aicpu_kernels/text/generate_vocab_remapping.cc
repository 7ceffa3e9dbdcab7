#include "generated/generate_vocab_remapping.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <unordered_set>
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

bool IsNumber(String field) {
  return field.find_first_not_of("0123456789.+-eE") == String::npos &&
         field.find_first_of("0123456789") != String::npos;
}

// For a line with columns, such as "cat\t-1.5" or "7,cat", the first that is no number.
std::optional<String> WordAmongColumns(String line) {
  for (const char separator : {'\t', ',', ';', ' '}) {
    if (line.find(separator) == String::npos) continue;
    std::optional<String> word;
    bool has_columns = separator == '\t';
    for (size_t start = 0; start <= line.size();) {
      const String field = line.substr(start, line.find(separator, start) - start);
      has_columns |= IsNumber(field);
      if (!word && !IsNumber(field)) word = field;
      start += field.size() + 1;
    }
    if (has_columns) return word.value_or(line.substr(0, line.find(separator)));
  }
  return std::nullopt;
}

// The first line may be a header. Words such as "route 1" and "route 2" make no table, since what
// would be its words repeat.
bool IsTable(const std::vector<String>& lines) {
  std::unordered_set<String> words;
  size_t repeats = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::optional<String> word = WordAmongColumns(lines[i]);
    if (!word && (i > 0 || lines.size() == 1)) return false;
    if (word && !words.insert(*word).second && ++repeats > lines.size() / 10) return false;
  }
  return true;
}

// A whole line is a word. Where only another column keeps two words apart, "not found" would be
// wrong.
void RefuseHiddenMatches(const TextFile& new_file, const std::vector<String>& new_words,
                         const TextFile& old_file, const std::vector<String>& old_words,
                         int64_t offset, Span<int64_t> remapping) {
  const bool new_is_table = IsTable(new_words);
  const bool old_is_table = IsTable(old_words);
  if (!new_is_table && !old_is_table) return;
  const auto word_of = [](String line, bool in_table) {
    return in_table ? WordAmongColumns(line).value_or(line) : line;
  };
  std::unordered_set<String> known;
  for (const String line : old_words) known.insert(word_of(line, old_is_table));
  for (int64_t i = 0; i < remapping.size(); ++i) {
    const String word = word_of(new_words[offset + i], new_is_table);
    if (remapping[i] >= 0 || known.count(word) == 0) continue;
    Fail(InvalidArgument((new_is_table ? new_file : old_file).Label(), " has a second column, so '",
                         word.substr(0, 60), "', on line ", offset + i + 1, " of the new file, ",
                         "is not found in the old one; keep only the column of words"));
  }
}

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
  const int64_t missing = std::count(args.remapping.begin(), args.remapping.end(), -1);
  if (missing > 0) {
    RefuseHiddenMatches(new_file, new_words, old_file, old_words, attrs.new_vocab_offset,
                        {args.remapping.data(), args.remapping.size()});
  }
  args.num_present() = static_cast<int32_t>(attrs.num_new_vocab - missing);
  return Ok();
}

OPWRIGHT_DEFINE_GENERATE_VOCAB_REMAPPING

}  // namespace opwright::ops::generate_vocab_remapping
