// The one interface between a kernel library and a host that simulates a device. It is plain C.
//
// The host calls opwright_connect once, after it has loaded the library. A device never does, so
// every service is optional: none may save work that a device would have to do.
#pragma once

// NOLINTBEGIN(modernize-*): this header is C
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Any change below takes a new version. Only `version` and opwright_connect never change.
enum { kOpwrightInterfaceVersion = 1 };

typedef enum OpwrightCode {
  kOpwrightOk,
  kOpwrightInvalidArgument,
  kOpwrightNotFound,
  kOpwrightResourceExhausted,
  kOpwrightUnimplemented,
  kOpwrightInternal,
  // Rules of the device that the kernel broke.
  kOpwrightBrokenShape,
  kOpwrightException,
  // A kernel that does not use this interface failed, and did not say how.
  kOpwrightFailed,
} OpwrightCode;

static inline const char* OpwrightCodeName(OpwrightCode code) {
  static const char* const kNames[] = {"Ok",
                                       "InvalidArgument",
                                       "NotFound",
                                       "ResourceExhausted",
                                       "Unimplemented",
                                       "Internal",
                                       "BrokenShape",
                                       "Exception",
                                       "Failed"};
  return kNames[code];
}

// Each function speaks of the launch or the InferShape that the calling thread works for.
typedef struct OpwrightHost {
  // Why it fails. A device has only a log line for this.
  void (*report)(OpwrightCode code, const char* message, uint64_t length);
  // Gives memory to an output whose size depends on the data. Null if there is none to be had.
  void* (*allocate_output)(uint32_t index, uint64_t bytes);
  // Creates the tensors of a list of outputs, as a graph's parser does before InferShape. False if
  // the node has its tensors already.
  bool (*create_outputs)(const char* port, uint64_t count);
  // Working memory of `*least_acquired` bytes or more. The host recycles large blocks, so that they
  // do not page-fault on every launch, and a checker guards all.
  void* (*acquire)(uint64_t bytes);
  void (*release)(void* block, uint64_t bytes);
  const uint64_t* least_acquired;
  // Set while a checker wants even small ranges split, to expose results that depend on the split.
  const bool* ignores_grain;
} OpwrightHost;

typedef struct OpwrightStateKey {
  uint64_t low;
  uint64_t high;
} OpwrightStateKey;

// A function that returns false has reported why.
typedef struct OpwrightLibrary {
  uint32_t version;
  // Creates the state of a named node, ahead of its first launch. `context` is its
  // CpuKernelContext, with the attributes that InferShape left. `saved` may be null.
  bool (*open_state)(void* context, const char* saved, uint64_t length, OpwrightStateKey* key);
  // Calls write(sink, bytes, length) with what open_state takes as `saved`.
  bool (*save_state)(OpwrightStateKey key, void (*write)(void*, const char*, uint64_t), void* sink);
  void (*close_state)(OpwrightStateKey key);
  // Restarts the state that unnamed nodes share, and forgets the tables that nothing holds.
  void (*reset_state)(void);
} OpwrightLibrary;

// The library keeps `host` only if `version` is its own.
__attribute__((visibility("default"))) const OpwrightLibrary* opwright_connect(
    uint32_t version, const OpwrightHost* host);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*)
