/* The Lua library and the bindings, as `require` finds them. */
#ifndef RS_LIBRARY_H
#define RS_LIBRARY_H
#include <lua.h>

typedef struct {
    const char *module, *chunk_name;
    size_t size;
    const char *text;
} rs_lua_file;

/* Generated from lua/repspace/. Ends with a NULL module. */
extern const rs_lua_file rs_lua_files[];

/* Puts a loader for every module in package.preload. */
void rs_library_register(lua_State *L);
#endif
