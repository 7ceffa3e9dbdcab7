#include "python/interpreter.h"

#include <pthread.h>

#include <cstring>
#include <shared_mutex>

namespace opwright::sim {
namespace {

// Python forks while holding the GIL, so only work that has let go of it can be under way.
std::shared_mutex* fork_gate = [] {
  pthread_atfork([] { fork_gate->lock(); }, [] { fork_gate->unlock(); },
                 [] { fork_gate = new std::shared_mutex; });
  return new std::shared_mutex;
}();

}  // namespace

void RaiseInPython(const Error& error) {
  try {
    // A message may quote a user's bytes.
    const py::object message = Own(PyUnicode_DecodeUTF8(
        error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "backslashreplace"));
    const py::object type = py::module_::import("opwright.errors").attr("error_type")(error.kind);
    PyErr_SetObject(type.ptr(), message.ptr());
  } catch (py::error_already_set& failure) {
    failure.restore();
  }
}

void RunWithoutGil(const std::function<void()>& work) {
  std::exception_ptr failure;
  // Not a scope guard: taking the GIL back ends a daemon thread at exit, which a destructor
  // forbids.
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    const std::shared_lock<std::shared_mutex> lock(*fork_gate);
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  PyEval_RestoreThread(thread);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace opwright::sim
