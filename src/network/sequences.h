/* Rows grouped into sequences. Within one, they keep the order that they have in the data. */
#ifndef RS_SEQUENCES_H
#define RS_SEQUENCES_H
#include "network/inputs.h"

/* Sequence s has the `rows` from starts[s] up to starts[s + 1]. */
typedef struct {
    size_t count, longest;
    const uint32_t *codes; /* each row's sequence */
    size_t *starts, *rows;
} rs_sequences;

/* One for each category of a label. `memory` holds a size_t for each row and each category, and one more. */
rs_sequences rs_sequences_of(const rs_inputs *label, size_t *memory);

static inline size_t rs_sequence_length(const rs_sequences *sequences, size_t s) {
    return sequences->starts[s + 1] - sequences->starts[s];
}
#endif
