/* Shuffles rows or sequences, and cuts them into batches. */
#include "network/order.h"

#include <glib.h>

size_t rs_batch_capacity(const rs_problem *problem, size_t size) {
    size_t rows = problem->targets->x.rows;
    if (!rs_side_by_side(problem))
        return rs_min(size, rows);
    /* For any length, a batch has at most that many rows in each sequence, and all that any sequence has beyond it. */
    const rs_sequences *s = problem->sequences;
    size_t most = rows;
    for (size_t length = s->longest; length > 0; length /= 2) {
        size_t bound = rs_min(size, s->count) * length;
        for (size_t i = 0; i < s->count; i++)
            bound += rs_max(rs_sequence_length(s, i), length) - length;
        most = rs_min(most, bound);
    }
    return most;
}

void rs_order_init(rs_order *o, const rs_problem *problem, const size_t *rows, size_t count, rs_arena *arena) {
    const rs_sequences *s = problem->sequences;
    *o = (rs_order){.sequences = s, .side_by_side = rs_side_by_side(problem), .rows = count};
    o->items = rs_arena_take(arena, count, sizeof *o->items);
    o->order = rs_arena_take(arena, count, sizeof *o->order);
    for (size_t i = 0; i < count && !arena->failed; i++)
        if (!s || s->rows[s->starts[s->codes[rows[i]]]] == rows[i])
            o->items[o->count++] = s ? s->codes[rows[i]] : rows[i];
}

void rs_order_restart(rs_order *o, rs_random *random) {
    if (random)
        rs_random_permutation(random, o->order, o->count);
    for (size_t i = 0; i < o->count; i++)
        o->order[i] = o->items[random ? o->order[i] : i];
    o->next = o->within = 0;
}

static void run_on(rs_order *o, size_t size, rs_minibatch *batch) {
    const rs_sequences *s = o->sequences;
    size_t i = 0;
    for (; i < size && o->next < o->count; i++) {
        size_t sequence = o->order[o->next];
        batch->steps[i] = (rs_time_step){i, 1, o->within == 0 ? RS_NOTHING_BEFORE : i == 0 ? RS_LAST_BATCH : i - 1};
        batch->rows[i] = s->rows[s->starts[sequence] + o->within++];
        if (o->within == rs_sequence_length(s, sequence)) {
            o->next++;
            o->within = 0;
        }
    }
    batch->count = batch->step_count = i;
}

/* Ties go by number, so that the order does not depend on the sort. */
static int longer_first(const void *a, const void *b, void *sequences) {
    size_t s = *(const size_t *)a, t = *(const size_t *)b;
    size_t of_s = rs_sequence_length(sequences, s), of_t = rs_sequence_length(sequences, t);
    return of_s != of_t ? (of_s < of_t) - (of_s > of_t) : (s > t) - (s < t);
}

static void side_by_side(rs_order *o, size_t size, rs_minibatch *batch) {
    const rs_sequences *s = o->sequences;
    size_t *chosen = o->order + o->next, count = rs_min(size, o->count - o->next);
    o->next += count;
    g_qsort_with_data(chosen, (int)count, sizeof *chosen, longer_first, (void *)s);
    batch->count = 0;
    batch->step_count = rs_sequence_length(s, chosen[0]);
    for (size_t t = 0; t < batch->step_count; t++) {
        while (rs_sequence_length(s, chosen[count - 1]) <= t)
            count--;
        batch->steps[t] = (rs_time_step){batch->count, count, t == 0 ? RS_NOTHING_BEFORE : batch->steps[t - 1].first};
        for (size_t i = 0; i < count; i++)
            batch->rows[batch->count++] = s->rows[s->starts[chosen[i]] + t];
    }
}

bool rs_order_next(rs_order *o, size_t size, rs_minibatch *batch, size_t lane) {
    if (o->next == o->count)
        return false;
    if (o->sequences) {
        (o->side_by_side ? side_by_side : run_on)(o, size, batch);
        return true;
    }
    batch->count = rs_min(size, o->count - o->next);
    for (size_t i = 0; i < batch->count; i++)
        batch->rows[i * batch->lanes + lane] = o->order[o->next++];
    return true;
}
