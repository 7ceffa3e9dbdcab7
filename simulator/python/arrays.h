// Between NumPy arrays and the simulator's tensors.
#pragma once

#include <string>

#include "python/interpreter.h"
#include "runtime/memory.h"
#include "runtime/plan.h"

namespace opwright::sim {

// The array, if a kernel can read it in place or it holds strings. Otherwise null.
inline PyArrayObject* AsReadyArray(PyObject* object) {
  if (!PyArray_CheckExact(object)) return nullptr;
  auto* array = reinterpret_cast<PyArrayObject*>(object);
  return PyArray_ISCARRAY_RO(array) ? array : nullptr;
}

// A new reference, as NumPy's constructors steal one.
PyArray_Descr* DescrOf(aicpu::DataType dtype);

struct PackedStrings {
  Block block;
  uint64_t bytes;
};

// Lays an array of str or bytes out as the device does. `label` names it in an error.
PackedStrings PackStrings(PyArrayObject* array, const std::function<std::string()>& label);

// The inputs of a call, in the form that a kernel reads, and kept alive while it does: another
// thread could drop an array from a list meanwhile.
class HeldArrays {
 public:
  struct Bytes {
    const void* data;
    uint64_t size;
  };

  Bytes Hold(PyArrayObject* array, aicpu::DataType dtype,
             const std::function<std::string()>& label);
  void Release() {
    arrays_.clear();
    packed_.clear();
  }

 private:
  std::vector<py::object> arrays_;
  std::vector<PackedStrings> packed_;
};

// An uninitialised array of this dtype and shape.
py::object NewArray(const Spec& spec);
// An array with the values that `spec` points to. Strings become str if `text`, and else bytes.
py::object CopyToArray(const Spec& spec, bool text);
// The same, taking over the block that holds the values where that saves a copy.
py::object AdoptAsArray(const Spec& spec, Block block, bool text);

}  // namespace opwright::sim
