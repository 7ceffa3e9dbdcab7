#pragma once

#include "opwright/base/host_interface.h"
#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// The simulator's side of the interface to a kernel library.
const OpwrightHost& HostServices();

// For checkers: let the kernel library split ranges that are too small to be worth it.
OPWRIGHT_SIMULATOR_API void SetIgnoresGrain(bool ignores);

// For checkers: provide all of the kernel library's working memory. Call it before any is taken.
void ProvideWorkingMemory(void* (*acquire)(uint64_t), void (*release)(void*, uint64_t));

}  // namespace opwright::sim
