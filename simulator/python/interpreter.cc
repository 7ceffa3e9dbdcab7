#include "python/interpreter.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <shared_mutex>
#include <thread>

namespace opwright::sim {
namespace {

// Held by all work that has let go of the GIL. Python forks and exits while holding the GIL, so
// only such work can be under way then.
std::shared_mutex* gate = [] {
  pthread_atfork([] { gate->lock(); }, [] { gate->unlock(); },
                 [] { gate = new std::shared_mutex; });
  return new std::shared_mutex;
}();

// A daemon thread may still be in a kernel, whose static objects exit() would destroy under it.
void WaitForKernels() {
  for (int waited = 0; waited < 1000; ++waited) {
    if (gate->try_lock()) return gate->unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // Handlers run last to first, so this one comes before every destructor.
  const auto leave = [](int status, void* /*argument*/) {
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, nullptr);
}

}  // namespace

PythonSide& Python() {
  // Never destroyed, since that would need the interpreter.
  static auto* const side = new PythonSide;
  return *side;
}

void GuardExit() { Py_AtExit(WaitForKernels); }

void ParkThread() {
  while (true) pause();
}

void RaiseInPython(const Error& error) {
  try {
    // A message may quote a user's bytes.
    const py::object message = Own(PyUnicode_DecodeUTF8(
        error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "backslashreplace"));
    const py::object type = CallPython(Python().error_type, py::str(OpwrightCodeName(error.code)));
    PyErr_SetObject(type.ptr(), message.ptr());
  } catch (py::error_already_set& failure) {
    failure.restore();
  }
}

void RunWithoutGil(const std::function<void()>& work) {
  std::exception_ptr failure;
  // Taken first, so that no work can start once the interpreter has begun to exit.
  std::shared_lock<std::shared_mutex> lock(*gate);
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.unlock();
  MayTakeGil([thread] { PyEval_RestoreThread(thread); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace opwright::sim
