/* Start-up for QEMU's mps2-an386, a Cortex-M4. It has no system calls, so a program that wants a heap or
 * stdio does not link. */
#include "board.h"

#include <string.h>

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
extern volatile uint32_t coprocessor_access, systick_control, systick_reload, systick_value;

int main(void);

enum { PRINT = 0x04, EXIT = 0x18, EXIT_WELL = 0x20026, EXIT_BADLY = 0x20023 };
enum { PAINT = 0xa5, PAINT_MARGIN = 64 };
/* With -icount shift=0 an instruction takes 1 ns, and SysTick counts down at 25 MHz in 24 bits. */
enum { INSTRUCTIONS_IN_A_TICK = 40, TICK_MASK = 0xffffff };

static void semihost(uint32_t operation, uintptr_t argument) {
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab"
                     :
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
}

void board_print(const char *text) {
    semihost(PRINT, (uintptr_t)text);
}

uint32_t board_instructions(void) {
    static uint32_t last;
    uint32_t now = systick_value, ticks = (last - now) & TICK_MASK;
    last = now;
    return ticks * INSTRUCTIONS_IN_A_TICK;
}

uint32_t board_stack(void) {
    const char *deepest = bss_end;
    while (*deepest == (char)PAINT)
        deepest++;
    return (uint32_t)(stack_top - deepest);
}

void board_reset(void) {
    coprocessor_access |= 0xfU << 20; /* the FPU */
    systick_reload = TICK_MASK;
    systick_control = 5; /* on, from the processor's clock */
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    memset(bss_end, PAINT, (size_t)(stack_top - bss_end) - PAINT_MARGIN);
    semihost(EXIT, main() == 0 ? EXIT_WELL : EXIT_BADLY);
}

static void fault(void) {
    semihost(EXIT, EXIT_BADLY);
}

/* The linker script puts the stack pointer before these. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {board_reset, fault, fault};
