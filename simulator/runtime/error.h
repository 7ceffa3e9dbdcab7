#pragma once

#include <stdexcept>
#include <string>

#include "opwright/base/host_interface.h"
#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

struct OPWRIGHT_SIMULATOR_API Error : std::runtime_error {
  Error(OpwrightCode error_code, const std::string& message)
      : std::runtime_error(message), code(error_code) {}
  OpwrightCode code;
};

}  // namespace opwright::sim
