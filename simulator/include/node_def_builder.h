#pragma once

#include "cpu_kernel_register.h"
#include "cpu_kernel_utils.h"
#include "cpu_nodedef_builder.h"
