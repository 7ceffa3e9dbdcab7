// Another spelling that existing kernels use.
#pragma once

#include "../cust_cpu_utils.h"
