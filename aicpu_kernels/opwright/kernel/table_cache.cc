#include "opwright/kernel/table_cache.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

namespace opwright::internal {
namespace {

// Recently used tables stay alive within these limits. Two always do, whatever their size.
constexpr size_t kMinKept = 2;
constexpr size_t kMaxKept = 64;
constexpr int64_t kMaxKeptBytes = int64_t{256} << 20;

struct Entry {
  std::weak_ptr<const void> table;
  int64_t bytes = 0;
};

struct Kept {
  std::shared_ptr<const void> table;
  int64_t bytes = 0;
};

struct Cache {
  std::mutex mutex;
  std::map<Digest, Entry> alive;
  std::list<Kept> recent;

  void Touch(const std::shared_ptr<const void>& table, int64_t bytes) {
    const auto found = std::find_if(recent.begin(), recent.end(),
                                    [&](const Kept& kept) { return kept.table == table; });
    if (found != recent.end()) return recent.splice(recent.begin(), recent, found);
    recent.push_front({table, bytes});
    int64_t total = 0;
    for (const Kept& kept : recent) total += kept.bytes;
    while (recent.size() > kMaxKept || (recent.size() > kMinKept && total > kMaxKeptBytes)) {
      total -= recent.back().bytes;
      recent.pop_back();
    }
  }
};

// Never destroyed: other threads may still launch while the process exits.
Cache& TheCache() {
  static auto* const cache = new Cache;
  return *cache;
}

}  // namespace

std::shared_ptr<const void> FindTable(const Digest& key) {
  Cache& cache = TheCache();
  const std::lock_guard<std::mutex> lock(cache.mutex);
  const auto found = cache.alive.find(key);
  if (found == cache.alive.end()) return nullptr;
  std::shared_ptr<const void> table = found->second.table.lock();
  if (table != nullptr) cache.Touch(table, found->second.bytes);
  return table;
}

void KeepTable(const Digest& key, const std::shared_ptr<const void>& table, int64_t bytes) {
  Cache& cache = TheCache();
  const std::lock_guard<std::mutex> lock(cache.mutex);
  cache.Touch(table, bytes);
  cache.alive[key] = {table, bytes};
  // Sweeping only at powers of two keeps the cost linear in the number of tables.
  if ((cache.alive.size() & (cache.alive.size() - 1)) != 0) return;
  for (auto entry = cache.alive.begin(); entry != cache.alive.end();) {
    entry = entry->second.table.expired() ? cache.alive.erase(entry) : std::next(entry);
  }
}

void ForgetTables() {
  Cache& cache = TheCache();
  const std::lock_guard<std::mutex> lock(cache.mutex);
  cache.recent.clear();
  cache.alive.clear();
}

}  // namespace opwright::internal
