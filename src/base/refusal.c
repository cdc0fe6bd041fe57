#include "base/refusal.h"

#include <stdatomic.h>

#ifdef RS_REFUSALS
static atomic_long requests[2], planned[2];

long rs_refusal_plan(rs_requester requester, long nth) {
    planned[requester] = nth;
    return atomic_exchange(&requests[requester], 0);
}

bool rs_refused(rs_requester requester) {
    long count = ++requests[requester], nth = planned[requester];
    /* Lua collects its garbage and asks once more. */
    return nth > 0 && (count == nth || (requester == RS_FROM_LUA && count - 1 == nth));
}
#endif
