#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// Changes whenever a file's contents do: it has the time of the inode's last change, which no copy
// can set back. The file's size comes last.
using FileVersion = std::array<int64_t, 5>;

// Empty if there is no such file, or if it changed so lately that a second change might not show.
OPWRIGHT_SIMULATOR_API std::optional<FileVersion> VersionOfFile(const std::string& path);

}  // namespace opwright::sim
