/* Cross-entropy and squared error, with their first and second derivatives. */
#include "network/stack_loss.h"

#include "base/simd.h"

/* Each sample has a lane of its own in a block's sum. */
enum { VECTORS = RS_BLOCK / VD };

/* 1 in the lanes, from `first`, that hold a sample, and 0 in the rest. */
RS_INLINE vd sample_mask(size_t first, size_t samples) {
    static const double lanes[RS_LINE] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vd_select((vmask)(vd_load(lanes) + (double)first < (double)samples), vd_all(1), vd_all(0));
}

/* Adds one softmax's cross-entropy to `losses`. The exponentials have a loop of their own, so that they overlap. */
static void add_cross_entropy(size_t units, double *states, const double *targets, size_t samples, double *errors,
                              vd losses[VECTORS]) {
    size_t end = units * RS_BLOCK;
    vd target_logits[VECTORS] = {0};
    for (size_t v = 0; v < VECTORS; v++) {
        vd top = vd_load(states + v * VD);
        for (size_t i = v * VD; i < end; i += RS_BLOCK)
            top = vd_max(vd_load(states + i), top);
        for (size_t i = v * VD; i < end; i += RS_BLOCK) {
            vd logit = vd_load(states + i) - top;
            target_logits[v] = vd_fma(vd_load(targets + i), logit, target_logits[v]);
            vd_store(states + i, vd_max(vd_all(-200), logit)); /* Keeps later products clear of subnormals. */
        }
    }
    for (size_t i = 0; i < end; i += VD)
        vd_store(states + i, vd_exp(vd_load(states + i)));
    for (size_t v = 0; v < VECTORS; v++) {
        vd total = {0};
        for (size_t i = v * VD; i < end; i += RS_BLOCK)
            total += vd_load(states + i);
        vd weight = sample_mask(v * VD, samples);
        vd reciprocal = 1 / total;
        for (size_t i = v * VD; i < end; i += RS_BLOCK) {
            vd state = vd_load(states + i) * reciprocal;
            vd_store(states + i, state);
            vd_store(errors + i, weight * (state - vd_load(targets + i)));
        }
        losses[v] = vd_fma(weight, vd_log(total) - target_logits[v], losses[v]);
    }
}

/* For a logit z it is max(z, 0) - t z + log(1 + e^-|z|). */
static void add_logistic_entropy(size_t units, double *states, const double *targets, size_t samples, double *errors,
                                 vd losses[VECTORS]) {
    for (size_t i = 0; i < units * RS_BLOCK; i += VD) {
        vd z = vd_load(states + i), target = vd_load(targets + i), weight = sample_mask(i % RS_BLOCK, samples);
        vd small = vd_exp(vd_max(vd_all(-200), -vd_abs(z)));
        vd state = vd_select((vmask)(z < 0), small, vd_all(1)) / (1 + small);
        vd *loss = &losses[i % RS_BLOCK / VD];
        *loss = vd_fma(weight, vd_fma(-target, z, vd_max(vd_all(0), z)) + vd_log(1 + small), *loss);
        vd_store(states + i, state);
        vd_store(errors + i, weight * (state - target));
    }
}

static double value(const rs_problem *problem, double *states, const double *targets, size_t samples, double *errors) {
    const rs_model *model = &problem->model;
    const rs_layer *layer = rs_model_output(model);
    vd losses[VECTORS] = {0};
    if (layer->activation->kind == RS_SOFTMAX) {
        for (size_t group = 0, at = 0; group < model->group_count; at += model->groups[group++] * RS_BLOCK)
            add_cross_entropy(model->groups[group], states + at, targets + at, samples, errors + at, losses);
        return vd_total(losses, VECTORS);
    }
    if (!problem->squared) {
        add_logistic_entropy(layer->units, states, targets, samples, errors, losses);
        return vd_total(losses, VECTORS);
    }
    for (size_t at = 0; at < layer->units * RS_BLOCK; at += RS_BLOCK) {
        for (size_t v = 0; v < VECTORS; v++) {
            vd residual =
                sample_mask(v * VD, samples) * (vd_load(states + at + v * VD) - vd_load(targets + at + v * VD));
            losses[v] = vd_fma(residual, residual, losses[v]);
            vd_store(errors + at + v * VD, 2 * residual);
        }
    }
    return vd_total(losses, VECTORS);
}

/* The variance of the changes under one softmax. */
RS_INLINE vd softmax_variance(const double *states, const double *changes, size_t units) {
    vd mean = {0};
    vd variance = {0};
    for (size_t i = 0; i < units * RS_BLOCK; i += RS_BLOCK)
        mean = vd_fma(vd_load(states + i), vd_load(changes + i), mean);
    for (size_t i = 0; i < units * RS_BLOCK; i += RS_BLOCK) {
        vd deviation = vd_load(changes + i) - mean;
        variance = vd_fma(vd_load(states + i) * deviation, deviation, variance);
    }
    return variance;
}

static double second_derivative(const rs_problem *problem, const double *states, const double *changes,
                                size_t samples) {
    const rs_model *model = &problem->model;
    const rs_layer *layer = rs_model_output(model);
    vd sums[VECTORS];
    for (size_t v = 0; v < VECTORS; v++) {
        vd sum = {0};
        if (layer->activation->kind == RS_SOFTMAX) {
            for (size_t group = 0, at = v * VD; group < model->group_count; at += model->groups[group++] * RS_BLOCK)
                sum += softmax_variance(states + at, changes + at, model->groups[group]);
        } else {
            for (size_t i = v * VD; i < layer->units * RS_BLOCK; i += RS_BLOCK) {
                vd change = vd_load(changes + i), y = vd_load(states + i);
                sum = vd_fma((problem->squared ? vd_all(2) : y * (1 - y)) * change, change, sum);
            }
        }
        sums[v] = sum * sample_mask(v * VD, samples);
    }
    return vd_total(sums, VECTORS);
}

static double layer_second_derivative(const rs_layer *layer, const double *states, const double *errors,
                                      const double *changes) {
    vd sums[VECTORS] = {0};
    for (size_t at = 0; layer->activation->times_ratio && at < layer->units * RS_BLOCK; at += RS_BLOCK) {
        double weights[RS_BLOCK];
        layer->activation->times_ratio(states + at, memcpy(weights, errors + at, sizeof weights), RS_BLOCK);
        for (size_t v = 0; v < VECTORS; v++) {
            vd change = vd_load(changes + at + v * VD);
            sums[v] = vd_fma(vd_load(weights + v * VD), change * change, sums[v]);
        }
    }
    return vd_total(sums, VECTORS);
}

const rs_loss_kernel RS_KERNEL(rs_loss) = {value, second_derivative, layer_second_derivative};
