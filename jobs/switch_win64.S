// The stack switch for Windows on x86-64. Besides the callee-saved registers it switches what the
// thread's information block says of the stack, since unwinding and stack probes check that.
//
// A suspended stack holds, from its pointer up: xmm6 to xmm15; the four words of the information
// block; padding; r15, r14, r13, r12, rsi, rdi, rbx, rbp and the return address.
#if defined(__x86_64__) && defined(_WIN32)

#define EXCEPTION_LIST 0x00
#define STACK_BASE 0x08
#define STACK_LIMIT 0x10
#define DEALLOCATION_STACK 0x1478

#define BLOCK_AT 160
#define PUSHED_AT 200
#define RETURN_AT 264

.macro function name
    .p2align 4
    .globl \name
    .def \name; .scl 2; .type 32; .endef
    .seh_proc \name
\name:
.endm

// Saves a word of the information block on this stack, and takes it from the one at rdx.
.macro exchange field, index
    movq %gs:\field, %rax
    movq %rax, BLOCK_AT + 8 * \index(%rsp)
    movq BLOCK_AT + 8 * \index(%rdx), %rax
    movq %rax, %gs:\field
.endm

    .text

// void weft__stack_switch(void **save, void *load)
function weft__stack_switch
    .irp register, rbp, rbx, rdi, rsi, r12, r13, r14, r15
    pushq %\register
    .seh_pushreg %\register
    .endr
    subq $PUSHED_AT, %rsp
    .seh_stackalloc PUSHED_AT
    .irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\number, 16 * (\number - 6)(%rsp)
    .seh_savexmm %xmm\number, 16 * (\number - 6)
    .endr
    .seh_endprologue
    exchange EXCEPTION_LIST, 0
    exchange STACK_BASE, 1
    exchange STACK_LIMIT, 2
    exchange DEALLOCATION_STACK, 3
    movq %rsp, (%rcx)
    movq %rdx, %rsp
    .irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * (\number - 6)(%rsp), %xmm\number
    .endr
    addq $PUSHED_AT, %rsp
    .irp register, r15, r14, r13, r12, rsi, rdi, rbx, rbp
    popq %\register
    .endr
    ret
    .seh_endproc

// void *weft__stack_prepare(void *top, void (*start)(struct context *), void *arg, void *bottom)
//
// Above the frame for the switch go the 32 bytes that a callee may use, then a null return address.
function weft__stack_prepare
    .seh_endprologue
    andq $-16, %rcx
    movq $0, -16(%rcx)
    leaq -(RETURN_AT + 8 + 32 + 16)(%rcx), %rax
    movq $-1, BLOCK_AT(%rax)
    movq %rcx, BLOCK_AT + 8(%rax)
    movq %r9, BLOCK_AT + 16(%rax)
    movq %r9, BLOCK_AT + 24(%rax)
    movq %rdx, PUSHED_AT + 24(%rax) // r12
    movq %r8, PUSHED_AT + 48(%rax)  // rbx
    movq $0, PUSHED_AT + 56(%rax)   // rbp
    leaq .Lenter(%rip), %rdx
    movq %rdx, RETURN_AT(%rax)
    ret
    .seh_endproc

// The outermost frame of every fiber. Its prologue only describes what the function above laid out.
function weft__fiber_entry
    subq $32, %rsp
    .seh_stackalloc 32
    .seh_endprologue
    nop
.Lenter:
    movq %rbx, %rcx
    call *%r12
    ud2
    .seh_endproc

#endif

#include "jobs/elf_notes.inc"
