#include "opwright/shape/attributes.h"

#include <strings.h>

#include <cstring>

namespace opwright {

int ParseChoice(const char* attribute, const std::string& text,
                std::initializer_list<const char*> choices) {
  int position = 0;
  for (const char* choice : choices) {
    if (std::strlen(choice) == text.size() && strcasecmp(choice, text.c_str()) == 0)
      return position;
    ++position;
  }
  std::string list;
  for (const char* choice : choices) list += Join({list.empty() ? "'" : ", '", choice, "'"});
  Fail(InvalidArgument(attribute, " is '", text, "', but must be one of ", list));
}

void FailForMissing(const char* attribute) {
  Fail(InvalidArgument("the required attribute '", attribute, "' is missing"));
}

}  // namespace opwright
