#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "python/caller.h"

namespace opwright::sim {

// A long list of numbers, and the part of a key that spells it. Numbers never change, so a list
// that holds the very same objects needs no second look. That wins 40x on 50,000 unigrams.
struct ListSnapshot {
  size_t begin;
  size_t end;
  py::object items;
};

// The function form of an op: finds the Caller for the attribute values of each call.
//
// Its table spares a call Python's checks, which wins 30x on a small one. Equal keys mean equal
// values, so a hit never changes a result.
class Dispatcher {
 public:
  // bind(*attributes) checks them and returns the recipe for a Caller.
  Dispatcher(size_t input_count, py::object bind)
      : input_count_(input_count), bind_(std::move(bind)) {}

  // The inputs, then the attributes, then the name of a graph node.
  py::object Call(Arguments given);

 private:
  struct Entry {
    std::shared_ptr<Caller> caller;
    // The objects that the key names by address.
    std::vector<py::object> pinned;
    std::vector<ListSnapshot> snapshots;
  };

  std::shared_ptr<Caller> Bind(PyObject* const* attributes, size_t count) const;
  py::object CallUnspelled(Arguments given);

  size_t input_count_;
  py::object bind_;
  std::unordered_map<std::string, Entry> entries_;
  const std::pair<const std::string, Entry>* latest_ = nullptr;
  size_t key_bytes_ = 0;
};

}  // namespace opwright::sim
