/* Ctrl-C. */
#ifndef RS_INTERRUPT_H
#define RS_INTERRUPT_H
#include <lua.h>

/* From now on, Ctrl-C raises the core's cancel flag and an error in the running script. NULL ends that. */
void rs_interrupt_watch(lua_State *L);
#endif
