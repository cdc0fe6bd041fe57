/* Lua's ways of loading code. */
#ifndef RS_LOADERS_H
#define RS_LOADERS_H
#include <lua.h>

/* Makes load, loadfile, dofile and require take only text, and only through the gate. Lua does not check bytecode,
 * so a damaged piece could crash the host. */
void rs_loaders_restrict(lua_State *L);
#endif
