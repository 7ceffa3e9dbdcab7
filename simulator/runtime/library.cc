#include "runtime/library.h"

#include <dlfcn.h>

#include <memory>
#include <mutex>

#include "runtime/error.h"
#include "runtime/host_services.h"

namespace opwright::sim {
namespace {

thread_local Library* loading = nullptr;

}  // namespace

const Library& Library::Load(const std::string& path, bool connect) {
  static std::mutex mutex;
  static auto* const by_handle = new std::map<void*, std::unique_ptr<Library>>;
  const std::lock_guard<std::mutex> lock(mutex);

  auto library = std::make_unique<Library>();
  loading = library.get();
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  loading = nullptr;
  if (handle == nullptr) throw Error(kOpwrightNotFound, dlerror());
  // Opening a file again registers nothing, so the first Library for a handle is the full one.
  Library& loaded = *by_handle->try_emplace(handle, std::move(library)).first->second;
  if (!loaded.clashes_.empty()) throw Error(kOpwrightInvalidArgument, loaded.clashes_);
  if (connect && loaded.interface_ == nullptr) loaded.Connect(handle, path);
  return loaded;
}

void Library::Connect(void* handle, const std::string& path) {
  auto* const connect =
      reinterpret_cast<decltype(opwright_connect)*>(dlsym(handle, "opwright_connect"));
  if (connect == nullptr) return;
  const OpwrightLibrary* const offered = connect(kOpwrightInterfaceVersion, &HostServices());
  if (offered->version != kOpwrightInterfaceVersion) {
    throw Error(kOpwrightUnimplemented,
                "'" + path + "' was built for version " + std::to_string(offered->version) +
                    " of the host interface, but this opwright has version " +
                    std::to_string(kOpwrightInterfaceVersion) + "; build it again with this one");
  }
  interface_ = offered;
}

void Library::NoteDefinition(const std::string& what, const char* file) {
  const std::string& first = defining_files_.try_emplace(what, file).first->second;
  if (first == file) return;
  clashes_ += (clashes_.empty() ? "" : "\n") + what + " is defined in both " + first + " and " +
              file + "; remove one";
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

void Library::ResetState() const {
  if (interface_ != nullptr) interface_->reset_state();
}

}  // namespace opwright::sim
