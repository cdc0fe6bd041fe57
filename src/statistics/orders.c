#include "statistics/orders.h"

void rs_orders_get(const rs_orders *orders, uint64_t number, size_t n, size_t *order) {
    if (!orders->exact) {
        rs_random random = rs_random_fork(orders->random, number);
        rs_random_permutation(&random, order, n);
        return;
    }
    /* The digits of the number, in the factorial base, are each entry's rank among those that follow it. */
    number /= orders->stride;
    for (size_t i = n; i-- > 0;) {
        size_t rank = order[i] = number % (n - i);
        number /= n - i;
        for (size_t j = i + 1; j < n; j++)
            order[j] += order[j] >= rank;
    }
}
