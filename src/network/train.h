/* Training networks from start to finish. */
#ifndef RS_TRAIN_H
#define RS_TRAIN_H
#include "network/initial_weights.h"
#include "network/optimiser.h"

/* One network, or several that differ only in their random numbers and may share the lanes of a vector. */
typedef struct {
    rs_problem problem;
    rs_optimiser optimiser;
    rs_schedule schedule;
    rs_initial initial[RS_MAX_LAYERS];
    const size_t *classes; /* NULL unless the split is stratified. */
    bool watches_test;     /* The history has the loss on the test rows. */

    /* On the Gram route: all the inputs. problem.start is worked out unless it is given. */
    const rs_inputs *wide;

    size_t count;
    rs_random split_randoms[RS_LANES], weight_randoms[RS_LANES];
    rs_learner
        learners[RS_LANES]; /* Give each the sizes of its split and its order_random. Its monitor has the result. */
    rs_arena results;
} rs_training_run;

/* Roughly the most memory that the run holds at once. */
double rs_run_bytes(const rs_training_run *run);

/* Safe on any thread. */
void rs_run_train(rs_training_run *run, const rs_thread_budget *budget);

/* Frees the results. */
void rs_run_release(rs_training_run *run);
#endif
