#include "opwright/adapter/state_store.h"

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>

namespace opwright {
namespace {

constexpr int64_t kMaxSharedBytes = int64_t{1} << 30;
// A slot and its place in the table.
constexpr int64_t kSlotBytes = 192;
// States with nothing to resume are kept only to spare making them again.
constexpr size_t kMaxDisposable = 1024;

std::atomic<int64_t> shared_bytes{0};

}  // namespace

struct StateSlot {
  StateSlot() = default;
  StateSlot(const StateSlot&) = delete;
  StateSlot& operator=(const StateSlot&) = delete;
  ~StateSlot() { shared_bytes -= counted; }

  std::mutex mutex;
  // Only a named node keeps them. They outlive `state`, which may refer to them.
  std::shared_ptr<const void> attrs;
  std::unique_ptr<KernelState> state;
  // Of the attributes that `state` was made from.
  Digest made_from;
  // Its share of `shared_bytes`.
  int64_t counted = 0;
};

namespace {

using SlotPointer = std::shared_ptr<StateSlot>;
using Slots = std::unordered_map<Digest, SlotPointer, Digest::Hash>;

struct Store {
  Slots& SlotsFor(const Stamp& stamp) { return stamp.named ? named : shared; }

  std::mutex mutex;
  Slots named;
  Slots shared;
  std::deque<Digest> disposable;
  std::map<std::string, std::pair<void (*)(Launch&), StateMaker>> ops;
};

// Never destroyed: other threads may still launch while the process exits.
Store& TheStore() {
  static auto* const store = new Store;
  return *store;
}

SlotPointer Find(const Slots& slots, const Digest& key) {
  const std::lock_guard<std::mutex> lock(TheStore().mutex);
  const auto found = slots.find(key);
  return found == slots.end() ? nullptr : found->second;
}

std::string Saved(const KernelState& state) {
  StateWriter writer;
  state.Save(writer);
  return writer.bytes();
}

// Changes the slot only if all goes well.
void Fill(StateSlot& slot, const Launch& launch, StateMaker make,
          std::optional<std::string_view> saved) {
  std::unique_ptr<KernelState> state(make(launch.shared_attrs().get()));
  if (saved) {
    StateReader reader(*saved);
    state->Restore(reader);
    StateReader::Expect(reader.at_end(), "it is longer than this op's state");
  } else {
    state->Start();
  }
  slot.state = std::move(state);
  slot.made_from = launch.stamp().attrs;
  if (launch.stamp().named) slot.attrs = launch.shared_attrs();
}

void RefuseIfFull() {
  if (shared_bytes < kMaxSharedBytes) return;
  Fail(ResourceExhausted("the streams and counts of function calls have reached their limit of ",
                         kMaxSharedBytes >> 20, " MiB; use an op object, which frees its own, or ",
                         "call opwright.reset_state()"));
}

// Of two threads that make one state at once, the first to finish wins.
SlotPointer Add(const Launch& launch, const Digest& key, StateMaker make,
                std::optional<std::string_view> saved) {
  const auto slot = std::make_shared<StateSlot>();
  Fill(*slot, launch, make, saved);
  const bool is_shared = !launch.stamp().named;
  const bool disposable = is_shared && slot->state->Disposable();
  if (is_shared && !disposable) RefuseIfFull();

  Store& store = TheStore();
  const std::lock_guard<std::mutex> lock(store.mutex);
  if (disposable && store.disposable.size() == kMaxDisposable) {
    store.shared.erase(store.disposable.front());
    store.disposable.pop_front();
  }
  const auto [place, is_new] = store.SlotsFor(launch.stamp()).try_emplace(key, slot);
  if (is_new && disposable) store.disposable.push_back(key);
  return place->second;
}

}  // namespace

StateLease::StateLease(const Launch& launch, StateMaker make, std::initializer_list<DType> dtypes) {
  const Stamp& stamp = launch.stamp();
  Digest key = stamp.state;
  // In TensorFlow the type variables are attributes too. An op object serves every dtype.
  for (const DType dtype : dtypes) {
    if (!stamp.named) key.Add(dtype);
  }
  slot_ = Find(TheStore().SlotsFor(stamp), key);
  if (slot_ == nullptr) slot_ = Add(launch, key, make, std::nullopt);
  lock_ = std::unique_lock<std::mutex>(slot_->mutex);
  if (!stamp.named && slot_->state->GrownBytes() > 0) RefuseIfFull();
  // A file that an attribute names has changed. The stream goes on, with the new contents.
  if (slot_->made_from != stamp.attrs) Fill(*slot_, launch, make, Saved(*slot_->state));
}

StateLease::~StateLease() {
  if (slot_->attrs != nullptr) return;
  KernelState& shared = *slot_->state;
  shared.ReleaseTables();
  const int64_t bytes = kSlotBytes + shared.own_bytes() + shared.GrownBytes();
  if (bytes != slot_->counted) shared_bytes += bytes - std::exchange(slot_->counted, bytes);
}

KernelState& StateLease::state() const { return *slot_->state; }

StatefulOp::StatefulOp(const char* type, void (*read_attrs)(Launch&), StateMaker make) {
  TheStore().ops[type] = {read_attrs, make};
}

Digest OpenState(Launch& launch, std::optional<std::string_view> saved) {
  const auto [read_attrs, make] = TheStore().ops.at(launch.context().GetOpType());
  read_attrs(launch);
  if (!launch.stamp().named) Fail(Internal("only a named node can own state"));
  Add(launch, launch.stamp().state, make, saved);
  return launch.stamp().state;
}

std::string SaveState(const Digest& key) {
  const SlotPointer slot = Find(TheStore().named, key);
  if (slot == nullptr) Fail(Internal("the node's state is closed"));
  const std::lock_guard<std::mutex> lock(slot->mutex);
  return Saved(*slot->state);
}

void CloseState(const Digest& key) {
  Slots::node_type closed;  // Freed once the lock is gone.
  const std::lock_guard<std::mutex> lock(TheStore().mutex);
  closed = TheStore().named.extract(key);
}

void ResetSharedState() {
  Slots forgotten;
  const std::lock_guard<std::mutex> lock(TheStore().mutex);
  forgotten.swap(TheStore().shared);
  TheStore().disposable.clear();
}

}  // namespace opwright
