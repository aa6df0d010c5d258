#include "board.h"

#include <stdio.h>

void board_print(const char *text) {
    fputs(text, stdout);
}

uint32_t board_instructions(void) {
    return 0;
}

uint32_t board_stack(void) {
    return 0;
}
