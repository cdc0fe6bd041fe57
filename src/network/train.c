#include "network/train.h"

#include "network/gram.h"
#include "network/start.h"

#include <stdlib.h>
#include <string.h>

static size_t batch_rows(const rs_job *job) {
    return job->optimiser.method == RS_SCG ? job->split.training : rs_min(job->optimiser.batch, job->split.training);
}

double rs_job_bytes(const rs_job *job) {
    enum { VECTORS = 8 };
    const rs_model *model = &job->problem.model;
    return rs_batch_row_bytes(model) * (double)(batch_rows(job) + job->split.validation + 2 * (size_t)RS_BLOCK) +
           (double)model->size * sizeof(double) * (double)(VECTORS + job->schedule.snapshot_count);
}

static bool find_start(rs_job *job, const rs_crew *crew) {
    const rs_layer *first = job->problem.model.layers;
    double *start = rs_arena_take(&job->results, job->wide->x.rows, first->units * sizeof *start);
    job->problem.start = start;
    return start && rs_gram_start(job->wide, job->packed, first, job->weight_random, crew, start) == RS_OK;
}

static rs_stop train(rs_job *job, const rs_crew *crew, rs_arena *arena) {
    const rs_model *model = &job->problem.model;
    rs_monitor *monitor = &job->monitor;
    monitor->schedule = &job->schedule;
    monitor->crew = crew;
    monitor->size = model->size;
    monitor->validates = job->split.validation > 0;
    monitor->kept = rs_arena_zeros(&job->results, 1 + job->schedule.snapshot_count, model->size * sizeof(double));

    rs_split split = job->split;
    split.rows = rs_arena_take(arena, rs_split_size(&split), sizeof *split.rows);
    double *parameters = rs_arena_zeros(arena, model->size, sizeof *parameters);
    rs_objective objective;
    rs_objective_init(&objective, &job->problem, batch_rows(job), split.validation, crew, arena);
    if (arena->failed || !monitor->kept || rs_split_draw(&split, job->split_random, job->classes) != RS_OK ||
        (job->wide && !job->problem.start && !find_start(job, crew)))
        return RS_STOP_NO_MEMORY;

    for (size_t l = job->wide ? 1 : 0; l < model->depth - job->blank_output; l++)
        rs_start_layer(model, l, job->problem.inputs, job->weight_random, parameters);
    if (job->optimiser.method == RS_SCG)
        return rs_scg(&job->optimiser, &objective, &split, parameters, monitor, arena);
    return rs_descend(&job->optimiser, &objective, &split, job->order_random, parameters, monitor, arena);
}

void rs_job_run(rs_job *job, const rs_crew *crew) {
    rs_arena arena = {0};
    job->stop = rs_crew_stopped(crew) ? RS_STOP_CANCELLED : train(job, crew, &arena);
    rs_arena_release(&arena);
    rs_monitor *monitor = &job->monitor;
    while (monitor->kept && monitor->snapshots_taken < job->schedule.snapshot_count)
        memcpy(monitor->kept + ++monitor->snapshots_taken * monitor->size, monitor->kept,
               monitor->size * sizeof(double));
}

void rs_job_release(rs_job *job) {
    rs_arena_release(&job->results);
    free(job->monitor.history);
    job->monitor.history = job->monitor.kept = NULL;
}
