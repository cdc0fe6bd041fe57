/* What is to be learned: a model, its data and its loss. */
#ifndef RS_PROBLEM_H
#define RS_PROBLEM_H
#include "network/inputs.h"
#include "network/model.h"
#include "network/sequences.h"

/* On the Gram route the inputs are the reduced ones, and `start` is set; see gram.h. */
typedef struct {
    rs_model model;
    size_t input_count;
    const rs_inputs *inputs[RS_MAX_INPUTS], *targets;
    const double *start;           /* NULL, or for each row a fixed part of the first layer's sums. */
    const rs_sequences *sequences; /* NULL if each row stands alone. */
    size_t through;                /* The steps back in time that a row's error goes, within each recurrent layer. */

    /* The loss of outputs y: sum (y - t)^2, or the cross-entropy of a softmax, -sum t log y, or of logistic units,
     * -sum t log y + (1 - t) log (1 - y) (Bishop 1995, chapter 6). */
    bool squared;
    size_t loss_width; /* The outputs that the loss is averaged over. */
    double margin;     /* An output that is nearer than this to its target has no error. */
    double decay;      /* The loss gains decay / 2 times the squared weights. */
} rs_problem;
#endif
