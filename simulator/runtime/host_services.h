#pragma once

#include "opwright/base/host_interface.h"
#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// The simulator's side of the interface to a kernel library.
const OpwrightHost& HostServices();

// For checkers: let the kernel library split ranges that are too small to be worth it.
OPWRIGHT_SIMULATOR_API void SetIgnoresGrain(bool ignores);

}  // namespace opwright::sim
