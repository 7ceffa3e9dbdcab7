// Runs a project's kernels in a process of their own: for crashes, sanitizers and other processors.
#include <dlfcn.h>
#include <pthread.h>

#include <cstdio>

#include "runner/audit.h"
#include "runtime/launch_record.h"

#ifdef OPWRIGHT_SANITIZED
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;

// Every way to start a thread ends here. The sanitizers need this function for themselves.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" OPWRIGHT_SIMULATOR_API int pthread_create(pthread_t* thread,
                                                     const pthread_attr_t* attributes,
                                                     void* (*start)(void*), void* argument) {
  opwright::sim::NoteFinding("thread",
                             "the kernel started a thread, which a device may forbid; "
                             "use ParallelFor");
  static auto* const real =
      reinterpret_cast<decltype(pthread_create)*>(dlsym(RTLD_NEXT, "pthread_create"));
  return real(thread, attributes, start, argument);
}
#endif

int main(int count, char** arguments) {
  if (count != 2) {
    std::fprintf(stderr, "usage: %s LIBRARY\n", arguments[0]);
    return 2;
  }
  return opwright::sim::ServeLaunches(arguments[1], kSanitized);
}
