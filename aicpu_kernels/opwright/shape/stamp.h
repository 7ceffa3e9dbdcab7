// What InferShape leaves on a node for its launches.
//
// A kernel object lasts for one launch, and is told neither which node it serves nor which inputs
// were left out. But it gets every attribute of the node, so InferShape adds one that says.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "opwright/base/digest.h"

namespace opwright {

struct Stamp {
  static constexpr const char* kAttribute = "_opwright_stamp";

  // Empty for words that are no stamp.
  static std::optional<Stamp> FromWords(std::vector<int64_t> words);
  std::vector<int64_t> ToWords() const;

  // Of the op and all its attributes. A launch finds their values by it, and so need not copy them.
  Digest attrs;
  // Names the state. It covers the node's name, and a file's name in place of its contents.
  Digest state;
  // Unnamed nodes are function calls, which share state.
  bool named = false;
  // How many input tensors are connected. Negative if InferShape did not run.
  int64_t inputs = -1;
  // For each optional input, whether it is one of them.
  std::vector<int64_t> present;
};

// Visits a generated Attrs struct.
class AttributeDigester {
 public:
  explicit AttributeDigester(const char* op) { stamp_.state.Add(std::string(op)); }

  template <class T>
  void Required(const char* /*name*/, const T& value,
                std::initializer_list<const char*> /*choices*/ = {}) {
    stamp_.state.Add(value);
  }
  template <class T>
  void Optional(const char* name, const T& value,
                std::initializer_list<const char*> /*choices*/ = {}) {
    Required(name, value);
  }
  template <class T>
  void FromFile(const char* /*name*/, const T& value, const std::string& path) {
    (path.empty() ? stamp_.state : stamp_.attrs).Add(value);
  }

  Stamp Finish() {
    stamp_.attrs.Add(stamp_.state);
    return stamp_;
  }

 private:
  Stamp stamp_;
};

// The stamp of an unnamed node of which only the attributes are known.
template <class Attrs>
Stamp StampOf(const char* op, const Attrs& attrs) {
  AttributeDigester digester(op);
  Attrs::Visit(attrs, digester);
  return digester.Finish();
}

}  // namespace opwright
