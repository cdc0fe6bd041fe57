/* Arithmetic on counts. */
#ifndef RS_SIZES_H
#define RS_SIZES_H
#include <stddef.h>

static inline size_t rs_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t rs_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t rs_blocks(size_t count, size_t block) { return (count + block - 1) / block; }
static inline size_t rs_round_up(size_t count, size_t block) { return rs_blocks(count, block) * block; }
#endif
