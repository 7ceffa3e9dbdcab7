// Large tables that are derived from attributes or files, shared by every state that needs them.
#pragma once

#include <cstdint>
#include <memory>

#include "opwright/base/digest.h"

namespace opwright {
namespace internal {

// Finds a value for as long as anything holds it, and itself holds those that were used last.
class Cache {
 public:
  // Two values are always held, whatever their size.
  Cache(size_t max_count, int64_t max_bytes);

  std::shared_ptr<const void> Find(const Digest& key);
  void Keep(const Digest& key, const std::shared_ptr<const void>& value, int64_t bytes);
  void Forget();

 private:
  struct Contents;
  // Never freed: other threads may still launch while the process exits.
  Contents* contents_;
};

Cache& Tables();
// The Attrs structs of the nodes that have launched.
Cache& AttributeValues();

}  // namespace internal

// Returns the table with this key, calling build() for a Table if none is alive. The key must cover
// all that build() reads, and the kind of table. Table has int64_t bytes() const.
template <class Table, class Build>
std::shared_ptr<const Table> SharedTable(const Digest& key, Build build) {
  auto table = std::static_pointer_cast<const Table>(internal::Tables().Find(key));
  if (table == nullptr) {
    table = std::make_shared<const Table>(build());
    internal::Tables().Keep(key, table, table->bytes());
  }
  return table;
}

}  // namespace opwright
