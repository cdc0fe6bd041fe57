/* The choice of instruction set.
 *
 * A kernel source (NAME.kernel.c, see simd.h) is compiled once for each set and defines one table of functions,
 * `const TYPE RS_KERNEL(name)`. Its header says RS_DECLARE_KERNELS(TYPE, name), and callers write name()->work(...). */
#ifndef RS_ISA_H
#define RS_ISA_H
#include "base/status.h"

typedef enum { RS_ISA_GENERIC, RS_ISA_AVX2, RS_ISA_AVX512 } rs_isa;

/* Chooses the named set, or the widest that the processor has if `name` is NULL or empty. Call it once, first. */
rs_status rs_isa_choose(const char *name, rs_error *error);
rs_isa rs_isa_current(void);
const char *rs_isa_name(void);

#ifdef __x86_64__
#define RS_DECLARE_KERNELS(type, name)                                                                                 \
    extern const type name##_generic, name##_avx2, name##_avx512;                                                      \
    static inline const type *name(void) {                                                                             \
        return (const type *[]){&name##_generic, &name##_avx2, &name##_avx512}[rs_isa_current()];                      \
    }
#else
#define RS_DECLARE_KERNELS(type, name)                                                                                 \
    extern const type name##_generic;                                                                                  \
    static inline const type *name(void) { return &name##_generic; }
#endif
#endif
