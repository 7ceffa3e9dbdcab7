#include "opwright/kernel/table_cache.h"

#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace opwright::internal {

struct Cache::Contents {
  struct Entry;
  struct Held {
    Entry* entry;
    std::shared_ptr<const void> value;
  };
  struct Entry {
    std::weak_ptr<const void> value;
    int64_t bytes = 0;
    std::optional<std::list<Held>::iterator> held;
  };

  void Release(Entry& entry) {
    if (!entry.held) return;
    held_bytes -= entry.bytes;
    recent.erase(*entry.held);
    entry.held.reset();
  }

  void Hold(Entry& entry, const std::shared_ptr<const void>& value) {
    entry.held = recent.insert(recent.begin(), {&entry, value});
    held_bytes += entry.bytes;
    while (recent.size() > max_count || (recent.size() > 2 && held_bytes > max_bytes)) {
      Release(*recent.back().entry);
    }
  }

  // Each sweep waits until the table has doubled, which keeps their cost linear.
  void Sweep() {
    if (entries.size() < sweep_at) return;
    for (auto entry = entries.begin(); entry != entries.end();) {
      entry = entry->second.value.expired() ? entries.erase(entry) : std::next(entry);
    }
    sweep_at = (2 * entries.size()) + 1;
  }

  size_t max_count = 0;
  int64_t max_bytes = 0;
  std::mutex mutex;
  std::unordered_map<Digest, Entry, Digest::Hash> entries;
  std::list<Held> recent;
  int64_t held_bytes = 0;
  size_t sweep_at = 0;
};

Cache::Cache(size_t max_count, int64_t max_bytes) : contents_(new Contents) {
  contents_->max_count = max_count;
  contents_->max_bytes = max_bytes;
}

std::shared_ptr<const void> Cache::Find(const Digest& key) {
  const std::lock_guard<std::mutex> lock(contents_->mutex);
  const auto found = contents_->entries.find(key);
  if (found == contents_->entries.end()) return nullptr;
  Contents::Entry& entry = found->second;
  if (entry.held) {
    contents_->recent.splice(contents_->recent.begin(), contents_->recent, *entry.held);
    return (*entry.held)->value;
  }
  std::shared_ptr<const void> value = entry.value.lock();
  if (value != nullptr) contents_->Hold(entry, value);
  return value;
}

void Cache::Keep(const Digest& key, const std::shared_ptr<const void>& value, int64_t bytes) {
  const std::lock_guard<std::mutex> lock(contents_->mutex);
  Contents::Entry& entry = contents_->entries[key];
  contents_->Release(entry);
  entry.value = value;
  entry.bytes = bytes;
  contents_->Hold(entry, value);
  contents_->Sweep();
}

void Cache::Forget() {
  const std::lock_guard<std::mutex> lock(contents_->mutex);
  while (!contents_->recent.empty()) contents_->Release(*contents_->recent.back().entry);
}

Cache& Tables() {
  static Cache cache(64, int64_t{256} << 20);
  return cache;
}

Cache& AttributeValues() {
  static Cache cache(1024, int64_t{32} << 20);
  return cache;
}

}  // namespace opwright::internal
