// Where state lives. A kernel object lasts for one launch, and a device does not name its nodes.
#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>

#include "opwright/adapter/launch.h"
#include "opwright/kernel/digest.h"
#include "opwright/kernel/state.h"

namespace opwright {

struct StateSlot {
  std::mutex mutex;
  std::unique_ptr<KernelState> state;
  // An owner's attributes never change, so they are read once.
  std::shared_ptr<const void> attrs;
};

// Exclusive use of one state for one launch.
class StateLease {
 public:
  StateLease(const StateLease&) = delete;
  StateLease& operator=(const StateLease&) = delete;
  ~StateLease();

  // Returns the state, which `make` creates on first use. Call it once the attributes are checked.
  template <class Attrs>
  KernelState& Acquire(const char* op, const Attrs& attrs, std::initializer_list<DType> dtypes,
                       KernelState* (*make)(const Attrs&)) {
    if (owned_ == nullptr) {
      Digest key = attrs_digest_;
      // In TensorFlow the type variables are attributes too.
      for (const DType dtype : dtypes) key.Add(dtype);
      Share(key.AddBytes(op, std::strlen(op)));
    }
    StateSlot& slot = owned_ != nullptr ? *owned_ : *shared_;
    if (slot.state == nullptr) {
      std::unique_ptr<KernelState> state(make(attrs));
      state->Start();
      slot.state = std::move(state);
    }
    return *slot.state;
  }

  // Reads the attributes and runs `body`. An owner's first launch only creates the state.
  template <class Attrs>
  static Status Run(Launch& launch, KernelState* (*make)(const Attrs&),
                    Status (*body)(Launch&, const Attrs&, StateLease&)) {
    const Caller<Attrs>& caller = launch.Memo([&] {
      Caller<Attrs> found{OwnerOf(launch), {}, {}};
      if (found.owner != nullptr) return found;
      found.attrs = ReadAttrs<Attrs>(launch.attributes());
      Attrs::Visit(found.attrs, found.visitor);
      return found;
    });
    StateLease lease(caller.owner, caller.visitor.digest);
    if (lease.owned_ == nullptr) return body(launch, caller.attrs, lease);
    if (lease.owned_->attrs != nullptr) {
      return body(launch, *static_cast<const Attrs*>(lease.owned_->attrs.get()), lease);
    }
    const auto attrs = std::make_shared<Attrs>(ReadAttrs<Attrs>(launch.attributes()));
    lease.Adopt(launch, std::unique_ptr<KernelState>(make(*attrs)));
    lease.owned_->attrs = attrs;
    return Ok();
  }

 private:
  struct DigestOfAttrs {
    template <class T>
    void Required(const char* /*name*/, const T& value,
                  std::initializer_list<const char*> /*choices*/ = {}) {
      digest.Add(value);
    }
    template <class T>
    void Optional(const char* name, const T& value,
                  std::initializer_list<const char*> /*choices*/ = {}) {
      Required(name, value);
    }
    Digest digest;
  };

  // An op object or a graph node has a slot, which holds its attributes. Others are known by
  // theirs.
  template <class Attrs>
  struct Caller {
    StateSlot* owner;
    Attrs attrs;
    DigestOfAttrs visitor;
  };

  static StateSlot* OwnerOf(const Launch& launch);
  StateLease(StateSlot* owner, const Digest& attrs_digest);
  void Share(const Digest& key);
  void Adopt(const Launch& launch, std::unique_ptr<KernelState> state);

  StateSlot* owned_;
  Digest attrs_digest_;
  std::shared_ptr<StateSlot> shared_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace opwright
