#include "runtime/library.h"

#include <dlfcn.h>

#include <memory>
#include <mutex>

#include "runtime/error.h"

namespace opwright::sim {
namespace {

thread_local Library* loading = nullptr;

}  // namespace

const Library& Library::Load(const std::string& path) {
  static std::mutex mutex;
  static auto* const by_handle = new std::map<void*, std::unique_ptr<Library>>;
  const std::lock_guard<std::mutex> lock(mutex);

  auto library = std::make_unique<Library>();
  loading = library.get();
  library->handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  loading = nullptr;
  if (library->handle_ == nullptr) throw Error(kNotFound, dlerror());
  // Opening a file again registers nothing, so the first Library for a handle is the full one.
  void* const handle = library->handle_;
  return *by_handle->try_emplace(handle, std::move(library)).first->second;
}

Library& Library::Linked() {
  static auto* const linked = new Library;
  return *linked;
}

Library& Library::Registering() { return loading != nullptr ? *loading : Linked(); }

const Registration& Library::Find(const std::string& type) const {
  static const Registration none;
  const auto found = entries_.find(type);
  return found == entries_.end() ? none : found->second;
}

std::vector<std::string> Library::KernelNames() const {
  std::vector<std::string> names;
  for (const auto& [type, entry] : entries_) {
    if (entry.create_kernel) names.push_back(type);
  }
  return names;
}

void* Library::Lookup(const char* name) const { return dlsym(handle_, name); }

void Library::ResetState() const {
  if (auto* reset = Symbol<void()>("opwright_state_reset")) reset();
}

}  // namespace opwright::sim
