// What a TensorFlow mapping does before GE copies a node's attributes by name.
#pragma once

#include <vector>

#include "graph/operator_reg.h"

namespace opwright {

// For an attribute that has another name in the prototype.
template <class T>
void RenameAttr(const ge::Operator& from, const char* name, ge::Operator& to, const char* ge_name) {
  T value{};
  if (from.GetAttr(name, value) == ge::GRAPH_SUCCESS) to.SetAttr(ge_name, value);
}

// GE's parser drops an empty list. A required one is so, unless the copying brings another.
template <class T>
void RestoreRequiredList(ge::Operator& to, const char* name) {
  std::vector<T> list;
  if (to.GetAttr(name, list) != ge::GRAPH_SUCCESS) to.SetAttr(name, std::vector<T>());
}

// Another may have been left to its default, so an export marks those that are empty.
template <class T>
void RestoreMarkedList(const ge::Operator& from, const char* mark, ge::Operator& to,
                       const char* name) {
  bool is_empty = false;
  if (from.GetAttr(mark, is_empty) == ge::GRAPH_SUCCESS && is_empty) {
    to.SetAttr(name, std::vector<T>());
  }
}

}  // namespace opwright
