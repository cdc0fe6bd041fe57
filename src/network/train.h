/* Training one network from start to finish. */
#ifndef RS_TRAIN_H
#define RS_TRAIN_H
#include "network/optimiser.h"

typedef struct {
    rs_problem problem;
    rs_optimiser optimiser;
    rs_schedule schedule;
    rs_split split;        /* The sizes; training draws the rows. */
    const size_t *classes; /* NULL unless the split is stratified. */
    rs_random split_random, weight_random, order_random;
    bool blank_output; /* The last layer starts at zero. */

    /* On the Gram route: all the inputs, as they are and packed. problem.start is worked out unless it is given. */
    const rs_inputs *wide;
    const double *packed;

    /* Results */
    rs_monitor monitor;
    rs_stop stop;
    rs_arena results;
} rs_job;

/* Roughly the most memory that the job holds at once. */
double rs_job_bytes(const rs_job *job);

/* Safe on any thread. Snapshots that training did not reach are the final network. */
void rs_job_run(rs_job *job, const rs_crew *crew);

/* Frees the results. */
void rs_job_release(rs_job *job);
#endif
