#pragma once

#include <map>
#include <string>
#include <vector>

#include "cpu_kernel.h"
#include "graph/operator_reg.h"

namespace opwright::sim {

// What a library registered under one op type. Any member may be empty.
struct Registration {
  aicpu::KERNEL_CREATOR_FUN create_kernel;
  ge::Operator (*create_operator)() = nullptr;
  OperatorFunction infer_shape;
  OperatorFunction verify;
};

// A project's shared library. Each has its own registrations, so two may hold ops of one name.
class OPWRIGHT_SIMULATOR_API Library {
 public:
  // A library is never unloaded: results and state may outlive any handle to it.
  static const Library& Load(const std::string& path);
  // What was linked into the program itself.
  static Library& Linked();
  // Where static registrations go right now.
  static Library& Registering();

  Registration& Entry(const std::string& type) { return entries_[type]; }
  const Registration& Find(const std::string& type) const;
  std::vector<std::string> KernelNames() const;

  // Null if the library does not export `name`.
  template <class Function>
  Function* Symbol(const char* name) const {
    return reinterpret_cast<Function*>(Lookup(name));
  }

  // Restarts the state that function calls share.
  void ResetState() const;

 private:
  void* Lookup(const char* name) const;

  void* handle_ = nullptr;
  std::map<std::string, Registration> entries_;
};

}  // namespace opwright::sim
