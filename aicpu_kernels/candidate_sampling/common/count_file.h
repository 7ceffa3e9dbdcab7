// A vocabulary with one word to a line and its count in the last column.
#pragma once

#include <string>
#include <vector>

#include "opwright/algorithms/text_file.h"

namespace opwright::sampling {

struct CountFile {
  std::vector<float> counts;
  // The first line looks like the column labels that pandas invents, but could be a word.
  bool may_start_with_labels = false;
  // How the start of the file was read, for an error about the number of words.
  std::string note;
};

// Accepts commas, tabs, semicolons or spaces between columns, quoted counts, blank rows, and titles
// or headers at the top. Ends the launch with the line and the cause for a count that is not a
// finite number from zero up, or that could be read in two ways.
CountFile ReadCounts(TextFile& file);

}  // namespace opwright::sampling
