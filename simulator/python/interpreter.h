// The Python and NumPy C APIs, and the rules for leaving the interpreter.
#pragma once

#include <pybind11/pybind11.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL opwright_numpy_api
#ifndef OPWRIGHT_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <ctime>
#include <exception>
#include <functional>

#include "runtime/error.h"

namespace opwright::sim {

namespace py = pybind11;

// Owns a new reference, or throws the pending Python error.
inline py::object Own(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

// Sets the Python exception that opwright.errors maps the error to.
void RaiseInPython(const Error& error);

// `work` must not touch Python. A fork waits for it, so the child inherits no half-made change.
void RunWithoutGil(const std::function<void()>& work);

// A call on fewer bytes than this usually takes a few microseconds, about what changing threads
// would.
constexpr uint64_t kLongCallBytes = uint64_t{32} << 10;

// Finds the calls that are long though their tensors are small, such as one that reads a file.
class CallHistory {
 public:
  // False before the first call, which may build large tables.
  bool last_was_short() const { return last_was_short_; }

  template <class Work>
  void Time(const Work& work) {
    const timespec start = Tick();
    work();
    const timespec end = Tick();
    last_was_short_ = start.tv_nsec == end.tv_nsec && start.tv_sec == end.tv_sec;
  }

 private:
  // This clock is nearly free to read, and ticks about as often as Python changes threads.
  static timespec Tick() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now;
  }

  bool last_was_short_ = false;
};

using FastFunction = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

// As Python's vectorcall has them: the values of any keywords follow the `count` others.
struct Arguments {
  PyObject* const* values;
  size_t count;
  PyObject* keywords;
};

// A Python function that calls target->Call(Arguments), and keeps `target` alive. It bypasses
// pybind11's dispatch, which would cost more than a small kernel does.
template <class Target>
py::object FastCallable(std::shared_ptr<Target> target) {
  using Holder = std::shared_ptr<Target>;
  static constexpr FastFunction kCall = [](PyObject* self, PyObject* const* arguments,
                                           Py_ssize_t count, PyObject* keywords) -> PyObject* {
    try {
      Target& callee = **static_cast<Holder*>(PyCapsule_GetPointer(self, nullptr));
      return callee.Call({arguments, static_cast<size_t>(count), keywords}).release().ptr();
    } catch (py::error_already_set& error) {
      if (error.matches(PyExc_MemoryError)) {
        RaiseInPython(Error(kResourceExhausted,
                            "cannot convert an argument: " + std::string(py::str(error.value()))));
      } else {
        error.restore();
      }
    } catch (const Error& error) {
      RaiseInPython(error);
    } catch (const std::bad_alloc&) {
      RaiseInPython(Error(kResourceExhausted, "out of memory"));
    } catch (const std::exception& error) {
      RaiseInPython(Error(kInternal, error.what()));
    }
    return nullptr;
  };
  static PyMethodDef definition = {
      "call", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(kCall)),
      METH_FASTCALL | METH_KEYWORDS, nullptr};
  const py::object holder =
      Own(PyCapsule_New(new Holder(std::move(target)), nullptr, [](PyObject* capsule) {
        delete static_cast<Holder*>(PyCapsule_GetPointer(capsule, nullptr));
      }));
  return Own(PyCFunction_New(&definition, holder.ptr()));
}

}  // namespace opwright::sim
