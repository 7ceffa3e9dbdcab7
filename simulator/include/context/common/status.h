// Another spelling that existing kernels use.
#pragma once

#include "../../status.h"
