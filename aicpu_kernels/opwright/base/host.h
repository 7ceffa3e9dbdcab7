// Services that a host simulator may lend to kernels. On a device every one of them is null.
#pragma once

#include <cstdint>
#include <memory>

extern "C" {

// Gives memory to an output that was left without any because its size depends on the data.
// `context` is the CpuKernelContext. Returns null if the memory cannot be had.
[[gnu::weak, gnu::visibility("default")]] void* opwright_host_allocate_output(void* context,
                                                                              uint32_t index,
                                                                              uint64_t bytes);

// A place in the launching node for what a kernel derives from its attributes, which never change.
[[gnu::weak, gnu::visibility("default")]] std::shared_ptr<void>* opwright_host_memo();

// Large working memory, recycled between launches so that it does not page-fault every time.
[[gnu::weak, gnu::visibility("default")]] void* opwright_host_acquire(uint64_t bytes);
[[gnu::weak, gnu::visibility("default")]] void opwright_host_release(void* block, uint64_t bytes);

// Set while a checker wants even small ranges split, to expose results that depend on the split.
[[gnu::weak, gnu::visibility("default")]] extern bool opwright_host_ignores_grain;

// Receives the reason why InferShape failed, for which GE has no public channel.
[[gnu::weak, gnu::visibility("default")]] void opwright_host_report(const char* message);
}
