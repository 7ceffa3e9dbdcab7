#pragma once

#include "opwright/base/host_interface.h"
#include "opwright/base/status.h"

namespace opwright {

// Null on a device. It is set before any launch, and never again.
inline const OpwrightHost* host = nullptr;

// Returns false if there is no host to tell.
inline bool ReportToHost(const Status& status) {
  if (host != nullptr)
    host->report(status.code(), status.message().data(), status.message().size());
  return host != nullptr;
}

}  // namespace opwright
