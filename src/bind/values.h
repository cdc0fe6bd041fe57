/* Plain Lua values, made and read in the same way by every binding. */
#ifndef RS_BIND_VALUES_H
#define RS_BIND_VALUES_H
#include "bind/bind.h"

/* Pushes a list of numbers from 1, given indices from 0: the reverse of rs_check_indices. */
void rs_push_indices(lua_State *L, const size_t *indices, size_t count);

/* Each sets a field of the table on top of the stack. */
void rs_set_size(lua_State *L, const char *name, size_t value);
void rs_set_number(lua_State *L, const char *name, double value);
void rs_set_text(lua_State *L, const char *name, const char *value);

/* Pushes a field of a table and returns its type. It is raw, so that no script runs while we hold pointers. */
int rs_push_field(lua_State *L, int table, const char *name);

/* Pushes a cleared userdata with one user value, to own what Lua cannot free. `release` runs when it is closed and
 * again when it is collected. */
void *rs_push_owner(lua_State *L, const char *type, size_t size, lua_CFunction release);
#endif
