/* What driver.c needs of the machine under it. */
#ifndef BANP_TESTS_BOARD_H
#define BANP_TESTS_BOARD_H

#include <stdint.h>

void board_print(const char *text);

/* Instructions since the last call, and the most bytes of stack in use so far. Both are 0 on the host. */
uint32_t board_instructions(void);
uint32_t board_stack(void);

#endif
