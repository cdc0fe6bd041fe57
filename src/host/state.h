/* A Lua state as repspace sets it up. */
#ifndef RS_STATE_H
#define RS_STATE_H
#include <lua.h>

/* An empty state, or NULL without memory. */
lua_State *rs_state_new(void);

/* Opens Lua's libraries and ours, then pushes what `require(module)` gives. Call it in protected mode. */
void rs_state_open(lua_State *L, const char *module);
#endif
