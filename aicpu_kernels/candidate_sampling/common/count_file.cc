#include "candidate_sampling/common/count_file.h"

#include <cfloat>
#include <clocale>
#include <cstdlib>
#include <optional>
#include <utility>

namespace opwright::sampling {
namespace {

using std::string_view;

constexpr string_view kSpace = " \t\r\f\v";
constexpr int kLinesThatVote = 1000;
constexpr int kMaxHeaderLines = 16;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsPadding(char c) { return c == ' ' || c == ',' || c == ';' || (c >= '\t' && c <= '\r'); }

// Without the empty columns that spreadsheets add on the right.
string_view WithoutPadding(string_view line) {
  while (!line.empty()) {
    const size_t size = line.size();
    if (IsDigit(line.back())) break;
    if (IsPadding(line.back())) {
      line.remove_suffix(1);
    } else if (size >= 2 && line.substr(size - 2) == "\"\"" &&
               (size == 2 || IsPadding(line[size - 3]))) {
      line.remove_suffix(2);
    } else {
      break;
    }
  }
  return line;
}

string_view Trim(string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

struct Field {
  string_view text;
  bool follows_separator;
};

// The last column of a line that has no padding.
Field LastField(string_view line, char separator) {
  const size_t quote =
      line.size() > 1 && line.back() == '"' ? line.rfind('"', line.size() - 2) : string_view::npos;
  const size_t cut = line.rfind(separator, quote);
  string_view text = line.substr(cut + 1);
  if (!text.empty() && IsDigit(text.front())) return {text, cut != string_view::npos};
  text = Trim(text);
  if (text.size() > 1 && text.front() == '"' && text.back() == '"') {
    text = Trim(text.substr(1, text.size() - 2));
  }
  return {text, cut != string_view::npos};
}

std::optional<float> ParseNumber(string_view text) {
  uint64_t whole = 0;
  size_t digits = 0;
  for (; digits < text.size() && IsDigit(text[digits]); ++digits) {
    whole = (whole * 10) + (text[digits] - '0');
  }
  if (digits == text.size() && digits > 0 && digits < 19)
    return static_cast<float>(static_cast<int64_t>(whole));

  // The process's locale may use a decimal comma.
  static const locale_t neutral = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  const float value = strtof_l(terminated.c_str(), &end, neutral);
  if (text.empty() || end != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

// A number in some convention: 1.5, but also 1,5 or 1 200.
bool LooksNumeric(string_view text) {
  return !text.empty() && text.front() != ',' &&
         text.find_first_not_of("0123456789.,'eE+- ") == string_view::npos &&
         text.find_first_of("0123456789") != string_view::npos;
}

// The separator after which most lines end in a number. Of two that do equally well, the one that
// takes the longer numbers wins, so that "word;1,5" is refused and not read as 5.
char ChooseSeparator(string_view text) {
  char best = ',';
  std::pair<int, size_t> best_score;
  for (const char separator : {',', '\t', ';', ' '}) {
    std::pair<int, size_t> score;
    LineReader lines(text);
    int voters = 0;
    for (string_view line; voters < kLinesThatVote && lines.Next(line);) {
      line = WithoutPadding(line);
      if (line.empty()) continue;
      ++voters;
      const Field field = LastField(line, separator);
      if (!field.follows_separator || !LooksNumeric(field.text)) continue;
      ++score.first;
      score.second += field.text.size();
    }
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

std::string Excerpt(string_view text) {
  constexpr size_t kShown = 40;
  return Join({"'", text.substr(0, kShown), text.size() > kShown ? "...'" : "'"});
}

// Where a comma marks decimals, 1.200 is twelve hundred.
class DottedThousands {
 public:
  void Add(string_view count, int64_t line) {
    const size_t point = count.find('.');
    if (point == string_view::npos) {
      has_whole_ = true;
    } else if (point == 0 || point > 3 || count.size() != point + 4 || count[0] == '0') {
      has_decimal_ = true;
    } else if (line_ == 0) {
      line_ = line;
      count_ = count;
    }
  }

  void RefuseIfPossible(const TextFile& file, char separator) const {
    if (line_ == 0 || has_decimal_ || (separator != ';' && !has_whole_)) return;
    Fail(InvalidArgument(file.Label(), ", line ", line_, ": ", Excerpt(count_),
                         " is ambiguous as a count; drop the point if it groups thousands, and "
                         "add a 0 at the end if it marks decimals"));
  }

 private:
  bool has_whole_ = false;
  bool has_decimal_ = false;
  int64_t line_ = 0;
  string_view count_;
};

}  // namespace

CountFile ReadCounts(TextFile& file) {
  const char separator = ChooseSeparator(file.Text());
  CountFile result;
  LineReader lines(file.Text());
  const auto refuse = [&](string_view text, const char* cause) {
    Fail(InvalidArgument(file.Label(), ", line ", lines.number(), ": ", Excerpt(text), cause));
  };
  int header_lines = 0;
  bool has_words = false;
  DottedThousands thousands;
  for (string_view raw; lines.Next(raw);) {
    const string_view line = WithoutPadding(raw);
    if (line.empty()) continue;
    const Field field = LastField(line, separator);
    const std::optional<float> count = ParseNumber(field.text);
    if (!count) {
      if (LooksNumeric(field.text) && (field.follows_separator || !result.counts.empty())) {
        refuse(field.text,
               " is ambiguous as a count; write it with a decimal point and without "
               "grouping, and quote a word that ends in digits");
      }
      const bool mistyped =
          field.follows_separator && !field.text.empty() && IsDigit(field.text[0]);
      if (mistyped || !result.counts.empty() || ++header_lines > kMaxHeaderLines) {
        refuse(field.text, " is not a number; the count must be the last column");
      }
      result.note = Join({"; line ", lines.number(), ", ", Excerpt(line),
                          ", has no number as its count and was read as a header"});
      continue;
    }
    if (!(*count >= 0 && *count <= FLT_MAX)) {
      refuse(field.text, " is not a valid count; it must be finite in float32 and not negative");
    }
    if (has_words && !field.follows_separator && raw.find(separator) != string_view::npos) {
      refuse(raw, " has a word but no count");
    }
    if (result.counts.empty()) {
      has_words = field.follows_separator;
      const std::string labels = {separator, '0', separator, '1'};
      result.may_start_with_labels = line == labels || line == labels.substr(0, 2);
      if (header_lines == 0) {
        result.note =
            Join({"; line ", lines.number(), ", ", Excerpt(line), ", was read as a word"});
      }
    }
    if (separator != ',') thousands.Add(field.text, lines.number());
    result.counts.push_back(*count);
  }
  if (result.counts.empty())
    Fail(InvalidArgument(file.Label(), " holds no counts in its last column", result.note));
  thousands.RefuseIfPossible(file, separator);
  return result;
}

}  // namespace opwright::sampling
