// The bounds-checked C functions that kernels take from the toolkit. Each returns EOK on success.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "opwright_simulator/enumerators.h"

#define EOK 0
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

using errno_t = int;

extern "C" {
OPWRIGHT_SIMULATOR_API errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count);
OPWRIGHT_SIMULATOR_API errno_t memmove_s(void* to, size_t capacity, const void* from, size_t count);
OPWRIGHT_SIMULATOR_API errno_t memset_s(void* to, size_t capacity, int value, size_t count);
OPWRIGHT_SIMULATOR_API errno_t strcpy_s(char* to, size_t capacity, const char* from);
OPWRIGHT_SIMULATOR_API errno_t strncpy_s(char* to, size_t capacity, const char* from, size_t count);
// These two return the length written, or -1.
OPWRIGHT_SIMULATOR_API int sprintf_s(char* to, size_t capacity, const char* format, ...);
OPWRIGHT_SIMULATOR_API int snprintf_s(char* to, size_t capacity, size_t count, const char* format,
                                      ...);
}
