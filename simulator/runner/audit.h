#pragma once

#include <string>
#include <string_view>

#include "runtime/library.h"

namespace opwright::sim {

// Performs the launch that `request` describes on guarded buffers, and returns the reply.
// python/opwright/testing/runner.py writes the one and reads the other. `exact_buffers` leaves out
// the guards, so that AddressSanitizer reports an overrun where it happens.
OPWRIGHT_SIMULATOR_API std::string AuditLaunch(const Library& library, std::string_view request,
                                               bool exact_buffers);

// The exit status for a library that registers one name twice.
constexpr int kRefusedToLoad = 3;

// Answers requests on standard input until it closes. Returns the exit status.
OPWRIGHT_SIMULATOR_API int ServeLaunches(const char* library_path, bool exact_buffers);

}  // namespace opwright::sim
