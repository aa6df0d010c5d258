#include "support/scratch.h"

banp_arena scratch_arena(void) {
    static _Alignas(BANP_ALIGNMENT) char memory[1 << 20];
    static banp_block block = {memory, sizeof memory, NULL};
    ASAN_UNPOISON_MEMORY_REGION(memory, sizeof memory);
    memset(memory, 0xff, sizeof memory);
    return banp_arena_of(&block);
}
