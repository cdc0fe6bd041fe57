/* Ctrl-C. It raises the core's cancel flag and an error in the running script, again and again until the host clears
 * it, so that no `pcall` or coroutine can swallow it. */
#ifndef RS_INTERRUPT_H
#define RS_INTERRUPT_H
#include <lua.h>

/* Names the state that Ctrl-C stops, and returns the one named before. With NULL, Ctrl-C ends the process. */
lua_State *rs_interrupt_watch(lua_State *L);

/* Makes the coroutine library of `L` say which coroutine is running. */
void rs_interrupt_follow_coroutines(lua_State *L);

/* Stops the watched state, as Ctrl-C does. */
void rs_interrupt_raise(void);
void rs_interrupt_clear(void);
#endif
