/* Choosing an instruction set at run time. */
#include "banp/common.h"
#include "kernels/kernels.h"

#include <stdlib.h>
#include <string.h>

extern const banp_kernels banp_kernels_avx512, banp_kernels_avx2, banp_kernels_neon;

const banp_kernels *banp_kernels_supported(int index) {
    const banp_kernels *tables[3];
    int count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        tables[count++] = &banp_kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        tables[count++] = &banp_kernels_avx2;
#elif defined(__aarch64__)
    tables[count++] = &banp_kernels_neon;
#endif
    tables[count++] = &banp_kernels_plain;
    return index >= 0 && index < count ? tables[index] : NULL;
}

const banp_kernels *banp_kernels_best(void) {
    const char *wanted = getenv("BANP_KERNELS");
    for (int i = 0; wanted && banp_kernels_supported(i); i++)
        if (strcmp(banp_kernels_supported(i)->name, wanted) == 0)
            return banp_kernels_supported(i);
    return banp_kernels_supported(0);
}

const char *banp_instruction_set(void) {
    return banp_kernels_best()->name;
}
