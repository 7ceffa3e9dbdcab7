// Large tables that are derived from attributes or files, shared by every state that needs them.
#pragma once

#include <cstdint>
#include <memory>

#include "opwright/kernel/digest.h"

namespace opwright {
namespace internal {

std::shared_ptr<const void> FindTable(const Digest& key);
void KeepTable(const Digest& key, const std::shared_ptr<const void>& table, int64_t bytes);
void ForgetTables();

}  // namespace internal

// Returns the table with this key, calling build() for a Table if none is alive. The key must cover
// all that build() reads, and the kind of table. Table has int64_t bytes() const.
template <class Table, class Build>
std::shared_ptr<const Table> SharedTable(const Digest& key, Build build) {
  auto table = std::static_pointer_cast<const Table>(internal::FindTable(key));
  if (table == nullptr) {
    table = std::make_shared<const Table>(build());
    internal::KeepTable(key, table, table->bytes());
  }
  return table;
}

}  // namespace opwright
