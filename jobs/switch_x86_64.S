// The stack switch for x86-64 (System V). A suspended stack holds, from its pointer up: r15, r14,
// r13, r12, rbx, rbp and the return address.
#if defined(__x86_64__) && !defined(_WIN32) && !defined(WEFT_USE_UCONTEXT)

.macro function name
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

// void weft__stack_switch(void **save, void *load)
function weft__stack_switch
    endbr64
    .irp register, rbp, rbx, r12, r13, r14, r15
    pushq %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
    .endr
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    popq %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
    .endr
    ret
end weft__stack_switch

// void *weft__stack_prepare(void *top, void (*start)(struct context *), void *arg)
function weft__stack_prepare
    endbr64
    andq $-16, %rdi
    leaq -72(%rdi), %rax
    movq %rsi, 24(%rax)         // r12
    movq %rdx, 32(%rax)         // rbx
    movq $0, 40(%rax)           // rbp, which ends the chain of frame pointers
    leaq .Lenter(%rip), %rcx
    movq %rcx, 48(%rax)
    ret
end weft__stack_prepare

// The outermost frame of every fiber. With no return address, unwinders stop here.
function weft__fiber_entry
    .cfi_undefined %rip
    nop                         // Unwinders look up the byte before a return address.
.Lenter:
    movq %rbx, %rdi
    call *%r12
    ud2
end weft__fiber_entry

#endif

#include "jobs/elf_notes.inc"
