// Another spelling that existing kernels use.
#pragma once

#include "../cpu_tensor.h"
