#include "securec.h"

#include <algorithm>
#include <cstdarg>
#include <cstdint>

namespace {

// The toolkit refuses a capacity of zero even when there is nothing to write.
errno_t CheckRoom(const void* to, size_t capacity, size_t count) {
  if (capacity == 0 || capacity > SECUREC_MEM_MAX_LEN) return ERANGE;
  if (to == nullptr) return EINVAL;
  return count > capacity ? ERANGE : EOK;
}

int Format(char* to, size_t capacity, size_t count, const char* format, va_list arguments) {
  if (CheckRoom(to, capacity, 1) != EOK || format == nullptr) return -1;
  const size_t room = std::min(capacity - 1, count);
  const int length = std::vsnprintf(to, room + 1, format, arguments);
  return length < 0 || static_cast<size_t>(length) > room ? -1 : length;
}

}  // namespace

errno_t memmove_s(void* to, size_t capacity, const void* from, size_t count) {
  if (const errno_t error = CheckRoom(to, capacity, count)) return error;
  if (from == nullptr) return EINVAL;
  std::memmove(to, from, count);
  return EOK;
}

errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count) {
  const auto target = reinterpret_cast<uintptr_t>(to);
  const auto source = reinterpret_cast<uintptr_t>(from);
  const bool overlaps =
      target != source && std::max(target, source) - std::min(target, source) < count;
  return overlaps ? EINVAL : memmove_s(to, capacity, from, count);
}

errno_t memset_s(void* to, size_t capacity, int value, size_t count) {
  if (const errno_t error = CheckRoom(to, capacity, 0)) return error;
  std::memset(to, value, std::min(count, capacity));
  return count > capacity ? ERANGE : EOK;
}

errno_t strncpy_s(char* to, size_t capacity, const char* from, size_t count) {
  if (from == nullptr) return EINVAL;
  const size_t length = strnlen(from, count);
  if (const errno_t error = CheckRoom(to, capacity, length + 1)) return error;
  std::memmove(to, from, length);
  to[length] = '\0';
  return EOK;
}

errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return strncpy_s(to, capacity, from, capacity);
}

int sprintf_s(char* to, size_t capacity, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = Format(to, capacity, capacity, format, arguments);
  va_end(arguments);
  return length;
}

int snprintf_s(char* to, size_t capacity, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = Format(to, capacity, count, format, arguments);
  va_end(arguments);
  return length;
}
