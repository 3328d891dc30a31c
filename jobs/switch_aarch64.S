// The stack switch for AArch64 (AAPCS64). A suspended stack holds, from its pointer up: x19 to x30,
// then d8 to d15. The return address is signed with the stack pointer from above that frame.
#if defined(__aarch64__) && !defined(WEFT_USE_UCONTEXT)

#define FRAME 160

// Written as hints, which every assembler accepts and older CPUs ignore.
#define BTI_C hint #34
#define PACIASP hint #25
#define AUTIASP hint #29
#define PACIA1716 hint #8

.macro routine name
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
.endm

.macro end_routine name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro save first, second, offset
    stp \first, \second, [sp, #\offset]
    .cfi_rel_offset \first, \offset
    .cfi_rel_offset \second, \offset + 8
.endm

.macro load first, second, offset
    ldp \first, \second, [sp, #\offset]
    .cfi_restore \first
    .cfi_restore \second
.endm

.macro each_pair action
    \action x19, x20, 0
    \action x21, x22, 16
    \action x23, x24, 32
    \action x25, x26, 48
    \action x27, x28, 64
    \action x29, x30, 80
    \action d8, d9, 96
    \action d10, d11, 112
    \action d12, d13, 128
    \action d14, d15, 144
.endm

    .text

// void weft__stack_switch(void **save, void *load)
routine weft__stack_switch
    PACIASP                     // Also a landing pad.
    .cfi_negate_ra_state
    sub sp, sp, #FRAME
    .cfi_adjust_cfa_offset FRAME
    each_pair save
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    each_pair load
    add sp, sp, #FRAME
    .cfi_adjust_cfa_offset -FRAME
    AUTIASP
    .cfi_negate_ra_state
    ret
end_routine weft__stack_switch

// void *weft__stack_prepare(void *top, void (*start)(struct context *), void *arg)
routine weft__stack_prepare
    BTI_C
    and x16, x0, #-16
    sub x0, x16, #FRAME
    stp x1, x2, [x0]            // x19 and x20
    adr x17, .Lenter
    PACIA1716
    stp xzr, x17, [x0, #80]     // x29, which ends the chain of frame pointers, and x30
    ret
end_routine weft__stack_prepare

// The outermost frame of every fiber. With no return address, unwinders stop here.
routine weft__fiber_entry
    .cfi_undefined x30
    nop                         // Unwinders look up the instruction before a return address.
.Lenter:
    mov x0, x20
    blr x19
    brk #0
end_routine weft__fiber_entry

#endif

#include "jobs/elf_notes.inc"
