// Where state lives, on a host as on a device: in one table for the library, under the key that
// the node's Stamp gives.
//
// A named node has state of its own, which keeps its attributes and tables. Unnamed nodes are
// function calls. They share state by attribute values and dtypes, and nothing tells when they are
// done with it, so that state is counted against a limit.
#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "opwright/adapter/launch.h"
#include "opwright/kernel/state.h"

namespace opwright {

struct StateSlot;

// Makes an op's State from its Attrs.
using StateMaker = KernelState* (*)(const void* attrs);

template <class Attrs, KernelState* (*kMake)(const Attrs&)>
KernelState* MakeFrom(const void* attrs) {
  return kMake(*static_cast<const Attrs*>(attrs));
}

// Exclusive use of one state for one launch. The state is made on first use.
class StateLease {
 public:
  // Take it after Launch::SharedAttrs, once the call has passed its checks.
  StateLease(const Launch& launch, StateMaker make, std::initializer_list<DType> dtypes);
  StateLease(const StateLease&) = delete;
  StateLease& operator=(const StateLease&) = delete;
  ~StateLease();

  KernelState& state() const;

 private:
  std::shared_ptr<StateSlot> slot_;
  std::unique_lock<std::mutex> lock_;
};

// Lets a host make an op's state ahead of its first launch. Each stateful adapter has one.
struct StatefulOp {
  StatefulOp(const char* type, void (*read_attrs)(Launch&), StateMaker make);
};

// What OpwrightLibrary offers a host.
Digest OpenState(Launch& launch, std::optional<std::string_view> saved);
std::string SaveState(const Digest& key);
void CloseState(const Digest& key);
void ResetSharedState();

}  // namespace opwright
