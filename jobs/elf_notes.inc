// The notes that end every assembly file, including one that is empty on this CPU. The linker turns
// a protection off for the whole program if one object lacks its note.
//
// The switch is fit for IBT on x86-64, and for BTI and PAC on AArch64. It would fault under a
// shadow stack, so it claims none.
#ifdef __ELF__
#if defined(__x86_64__)
#define FEATURE_TYPE 0xc0000002 // GNU_PROPERTY_X86_FEATURE_1_AND
#define FEATURES 1              // IBT
#elif defined(__aarch64__)
#define FEATURE_TYPE 0xc0000000 // GNU_PROPERTY_AARCH64_FEATURE_1_AND
#define FEATURES 3              // BTI and PAC
#endif

#ifdef FEATURES
    .section .note.gnu.property, "a"
    .p2align 3
    .long 4                     // The size of the name.
    .long 16                    // The size of the property.
    .long 5                     // NT_GNU_PROPERTY_TYPE_0
    .asciz "GNU"
    .long FEATURE_TYPE, 4, FEATURES, 0
#endif

    .section .note.GNU-stack, "", %progbits
#endif
