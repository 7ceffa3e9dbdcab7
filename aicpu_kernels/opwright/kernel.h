// What nearly every kernel needs. Generated kernel headers include it.
#pragma once

#include "opwright/base/simd.h"
#include "opwright/base/status.h"
#include "opwright/kernel/parallel.h"
#include "opwright/kernel/tensor.h"
