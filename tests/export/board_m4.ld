/* Flash and RAM on QEMU's mps2-an386. */
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 1M
}

ENTRY(board_reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);
systick_control = 0xe000e010;
systick_reload = 0xe000e014;
systick_value = 0xe000e018;
coprocessor_access = 0xe000ed88;

SECTIONS {
    .text : { LONG(stack_top) KEEP(*(.vectors)) *(.text* .rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    .bss : ALIGN(8) { bss_start = .; *(.bss* COMMON) bss_end = .; } > RAM
}
