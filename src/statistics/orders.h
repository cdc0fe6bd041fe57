/* Numbered orders of n points. An order depends only on its number, so any range can be run anywhere. */
#ifndef RS_ORDERS_H
#define RS_ORDERS_H
#include "random/random.h"

#include <stdbool.h>

typedef struct {
    bool exact;       /* every order in turn, lexicographically, starting from the given one; otherwise random ones */
    uint64_t stride;  /* exact: how many numbers in a row share an order, so that several sets can be crossed */
    rs_random random; /* otherwise: each number forks its own stream from this */
} rs_orders;

void rs_orders_get(const rs_orders *orders, uint64_t number, size_t n, size_t *order);
#endif
