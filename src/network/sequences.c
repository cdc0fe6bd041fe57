/* Groups rows into sequences, by a counting sort. */
#include "network/sequences.h"

#include "base/sizes.h"

#include <string.h>

rs_sequences rs_sequences_of(const rs_inputs *label, size_t *memory) {
    rs_sequences s = {label->count, 0, label->codes, memory, memory + label->count + 1};
    memset(s.starts, 0, (s.count + 1) * sizeof *s.starts);
    for (size_t row = 0; row < label->x.rows; row++)
        s.longest = rs_max(s.longest, ++s.starts[s.codes[row]]);
    for (size_t i = 1; i <= s.count; i++)
        s.starts[i] += s.starts[i - 1];
    for (size_t row = label->x.rows; row-- > 0;)
        s.rows[--s.starts[s.codes[row]]] = row;
    return s;
}
