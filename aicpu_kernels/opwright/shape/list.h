// Lists in shape rules.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <vector>

#include "opwright/shape/size.h"

namespace opwright::rule {

// Every type of value in a rule has fault(), Undefined(fault) and Any(). Truth has them this way.
using opwright::FaultOf;

template <class T>
Fault FaultOf(const T& value) {
  return value.fault();
}

template <class T>
T UndefinedAs(Fault fault) {
  if constexpr (std::is_same_v<T, Truth>) {
    return Undefined(fault);
  } else {
    return T::Undefined(fault);
  }
}

template <class T>
T UnknownAs() {
  if constexpr (std::is_same_v<T, Truth>) {
    return Truth::kUnknown;
  } else {
    return T::Any();
  }
}

// Where a view finds its items.
struct Source {
  const void* data = nullptr;
  int64_t first = 0;
  int64_t step = 0;
};

// A Python list whose items, or whose very length, may be unknown.
//
// A shape, an attribute, an input's elements and a range are viewed where they are, so that a rule
// pays only for the items that it reads. Other lists own their items, and a few need no allocation.
// Once built, a list never changes, so copies share.
template <class T>
class List {
 public:
  using Item = T;
  using Loader = T (*)(const Source& source, int64_t index);

  List() = default;
  List(std::initializer_list<T> items) {
    for (const T& item : items) Append(item);
  }
  List(Loader load, Source source, int64_t size) : size_(size), load_(load), source_(source) {}

  // A list of unknown length.
  static List Any() { return {nullptr, Source(), -1}; }
  static List Undefined(Fault fault) {
    List list = Any();
    list.fault_ = fault;
    return list;
  }

  Fault fault() const { return fault_; }
  // Whether the length is known. It is not if there is a fault.
  bool known() const { return size_ >= 0; }
  int64_t size() const { return size_; }

  T operator[](int64_t index) const {
    if (load_ != nullptr) return load_(source_, index);
    return index < kInline ? first_[index] : (*rest_)[index - kInline];
  }

  // Only while building. An undefined item makes the list undefined, as Python would have raised.
  void Append(const T& item) {
    if (!known()) return;
    if (FaultOf(item) != Fault::kNone) {
      *this = Undefined(FaultOf(item));
    } else if (size_ < kInline) {
      first_[size_++] = item;
    } else {
      if (rest_ == nullptr) rest_ = std::make_shared<std::vector<T>>();
      rest_->push_back(item);
      ++size_;
    }
  }

 private:
  static constexpr int64_t kInline = std::is_trivially_destructible_v<T> ? 6 : 0;

  int64_t size_ = 0;
  Fault fault_ = Fault::kNone;
  Loader load_ = nullptr;
  Source source_;
  std::shared_ptr<std::vector<T>> rest_;
  std::array<T, kInline> first_{};
};

}  // namespace opwright::rule
