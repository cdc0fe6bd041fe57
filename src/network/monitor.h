/* Early stopping, whatever the optimiser: keeps the losses, the best weights and snapshots, and says when to stop. */
#ifndef RS_MONITOR_H
#define RS_MONITOR_H
#include "network/split.h"
#include "network/thread_budget.h"

#include <stddef.h>

typedef enum {
    RS_STOP_NONE,
    RS_STOP_EPOCHS,
    RS_STOP_GRADIENT,
    RS_STOP_VALIDATION,
    RS_STOP_STALLED,
    RS_STOP_DIVERGED,
    RS_STOP_CANCELLED,
    RS_STOP_NO_MEMORY,
} rs_stop;

typedef struct {
    size_t epochs, patience;
    const size_t *snapshot_epochs; /* ascending */
    size_t snapshot_count;
} rs_schedule;

typedef struct {
    const rs_schedule *schedule;
    const rs_thread_budget *budget;
    size_t size; /* of the parameters */
    bool validates;
    double *kept; /* the best parameters, then each snapshot */

    rs_stop stop;
    atomic_size_t seen; /* The start and each epoch since. */
    size_t failures, snapshots_taken, history_capacity;
    double least_loss;
    double *history; /* the loss on each part of the split, for each of those; from malloc */
} rs_monitor;

/* Writes the parameters as they are now. It is called only when they are to be kept. */
typedef void (*rs_parameter_writer)(const void *source, double *out);

/* Takes note of the start, and then of each epoch, and says whether to go on. `reason` is any that the optimiser has to
 * stop. Snapshots that training does not reach are the network that is kept. */
bool rs_monitor_observe(rs_monitor *monitor, const double losses[RS_PARTS], rs_stop reason, rs_parameter_writer write,
                        const void *source);
#endif
