#include "kernels/simd/vector.h"
