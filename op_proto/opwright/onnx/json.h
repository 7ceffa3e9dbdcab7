// Reads the JSON in which GE's parser hands over a node's attributes. CANN ships no reader.
#pragma once

#include <string>
#include <vector>

namespace opwright {

struct Json {
  // Throws std::invalid_argument.
  static Json Parse(const std::string& text);

  // A missing member reads as an empty value.
  const Json& operator[](const std::string& member) const;

  // A string's content, or how a number or a word is spelled: a double could not hold every int64.
  std::string text;
  // An array's elements, or an object's members.
  std::vector<Json> items;
  // As a member of an object.
  std::string key;
};

}  // namespace opwright
