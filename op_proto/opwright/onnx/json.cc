#include "opwright/onnx/json.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace opwright {
namespace {

constexpr int kMaxDepth = 64;

class Reader {
 public:
  explicit Reader(const std::string& text) : text_(text) {}

  Json Value(int depth) {
    Require(depth < kMaxDepth);
    Json value;
    if (Take('"')) {
      value.text = RestOfString();
    } else if (Take('[')) {
      value.items = Items(']', depth);
    } else if (Take('{')) {
      value.items = Items('}', depth);
    } else {
      const size_t end = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
      Require(end > at_);
      value.text = text_.substr(at_, end - at_);
      at_ = end;
    }
    return value;
  }

 private:
  void Require(bool condition) const {
    if (!condition) throw std::invalid_argument("bad JSON at byte " + std::to_string(at_));
  }

  char Next() {
    Require(at_ < text_.size());
    return text_[at_++];
  }

  bool Take(char wanted) {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    const bool found = at_ < text_.size() && text_[at_] == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  std::vector<Json> Items(char closing, int depth) {
    std::vector<Json> items;
    while (!Take(closing)) {
      Require(items.empty() || Take(','));
      std::string key;
      if (closing == '}') {
        Require(Take('"'));
        key = RestOfString();
        Require(Take(':'));
      }
      items.push_back(Value(depth + 1));
      items.back().key = std::move(key);
    }
    return items;
  }

  char Escaped() {
    const char letter = Next();
    if (letter != 'u') {
      const size_t found = std::string("bfnrt").find(letter);
      return found == std::string::npos ? letter : "\b\f\n\r\t"[found];
    }
    const int code = std::stoi(std::string{Next(), Next(), Next(), Next()}, nullptr, 16);
    // GE writes only control characters so, and all others as UTF-8.
    Require(code >= 0 && code < 0x80);
    return static_cast<char>(code);
  }

  std::string RestOfString() {
    std::string content;
    for (char c = Next(); c != '"'; c = Next()) content += c == '\\' ? Escaped() : c;
    return content;
  }

  const std::string& text_;
  size_t at_ = 0;
};

}  // namespace

Json Json::Parse(const std::string& text) { return Reader(text).Value(0); }

const Json& Json::operator[](const std::string& member) const {
  static const Json kMissing;
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Json& item) { return item.key == member; });
  return found == items.end() ? kMissing : *found;
}

}  // namespace opwright
