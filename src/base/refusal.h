/* Allocations that fail on purpose, for the specs. Only the sanitized build has them. */
#ifndef RS_REFUSAL_H
#define RS_REFUSAL_H
#include <stdbool.h>

typedef enum { RS_FROM_CORE, RS_FROM_LUA } rs_requester;

#ifdef RS_REFUSALS
/* Counts afresh, and will refuse the requester's nth request; 0 refuses none. Returns the count until now. */
long rs_refusal_plan(rs_requester requester, long nth);
bool rs_refused(rs_requester requester);
#else
#define rs_refused(requester) false
#endif
#endif
