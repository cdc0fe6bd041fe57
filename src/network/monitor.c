/* Early stopping: records the losses of each epoch, and keeps the weights with the least validation loss. */
#include "network/monitor.h"

#include "matrix/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool record(rs_monitor *m, size_t epoch, const double losses[RS_PARTS]) {
    if (epoch == m->history_capacity) {
        size_t capacity = 2 * m->history_capacity + 256;
        double *history = realloc(m->history, capacity * RS_PARTS * sizeof *history);
        if (!history)
            return false;
        m->history = history;
        m->history_capacity = capacity;
    }
    memcpy(m->history + RS_PARTS * epoch, losses, RS_PARTS * sizeof *losses);
    atomic_store_explicit(&m->seen, epoch + 1, memory_order_relaxed);
    return true;
}

static rs_stop judge(rs_monitor *m, const double losses[RS_PARTS], rs_parameter_writer write, const void *source) {
    const rs_schedule *schedule = m->schedule;
    size_t epoch = atomic_load_explicit(&m->seen, memory_order_relaxed);
    if (!record(m, epoch, losses))
        return RS_STOP_NO_MEMORY;
    if (!isfinite(losses[RS_TRAINING]))
        return RS_STOP_DIVERGED;
    if (m->snapshots_taken < schedule->snapshot_count && schedule->snapshot_epochs[m->snapshots_taken] == epoch)
        write(source, m->kept + ++m->snapshots_taken * m->size);
    if (m->validates && (epoch == 0 || losses[RS_VALIDATION] < m->least_loss)) {
        write(source, m->kept);
        m->least_loss = losses[RS_VALIDATION];
        m->failures = 0;
    } else if (m->validates && losses[RS_VALIDATION] != m->least_loss) {
        m->failures++;
    }
    return m->failures >= schedule->patience ? RS_STOP_VALIDATION
           : epoch >= schedule->epochs       ? RS_STOP_EPOCHS
                                             : RS_STOP_NONE;
}

bool rs_monitor_observe(rs_monitor *m, const double losses[RS_PARTS], rs_stop reason, rs_parameter_writer write,
                        const void *source) {
    rs_stop stop = rs_budget_stopped(m->budget) ? RS_STOP_CANCELLED : judge(m, losses, write, source);
    m->stop = stop == RS_STOP_NONE ? reason : stop;
    if (m->stop == RS_STOP_NONE)
        return true;
    if (!m->validates)
        write(source, m->kept);
    /* The last step comes after the last loss. */
    if (m->stop < RS_STOP_DIVERGED && !rs_matrix_is_finite(&(rs_matrix){1 + m->snapshots_taken, m->size, m->kept}))
        m->stop = RS_STOP_DIVERGED;
    while (m->snapshots_taken < m->schedule->snapshot_count)
        memcpy(m->kept + ++m->snapshots_taken * m->size, m->kept, m->size * sizeof *m->kept);
    return false;
}
