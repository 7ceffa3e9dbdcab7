// Another spelling that existing kernels use.
#pragma once

#include "../../securec.h"
