#include "io/sheet.h"

#include "base/memory.h"
#include "base/threads.h"
#include "io/number.h"

#include <stdlib.h>

enum { BATCH = 1 << 16, LEAST_SHARED = 1 << 12 };

typedef struct {
    char text[RS_NUMBER_TEXT];
} spelling;

rs_status rs_sheet_write(const rs_matrix *m, const char *const *leads, FILE *out) {
    size_t total = rs_matrix_size(m);
    spelling *spelt = rs_alloc(BATCH, sizeof *spelt);
    if (!spelt)
        return RS_NO_MEMORY;
    for (size_t first = 0; first < total && !rs_cancelled(); first += BATCH) {
        size_t count = rs_min(BATCH, total - first);
#pragma omp parallel for if (count > LEAST_SHARED)
        for (size_t i = 0; i < count; i++)
            rs_number_spell(m->data[first + i], spelt[i].text);
        for (size_t i = 0; i < count; i++) {
            size_t col = (first + i) % m->cols;
            if (col == 0 && leads)
                fputs_unlocked(leads[(first + i) / m->cols], out);
            fputs_unlocked(spelt[i].text, out);
            fputc_unlocked(col + 1 < m->cols ? ',' : '\n', out);
        }
    }
    free(spelt);
    return rs_cancel_status();
}
