/* Sets up Lua and hands the command line to repspace.host.main. */
#include "base/isa.h"
#include "base/memory.h"
#include "base/threads.h"
#include "host/interrupt.h"
#include "host/library.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    (void)context;
    if (size == 0) {
        free(block);
        return NULL;
    }
    if (size > old_size && !rs_memory_fits((double)size))
        return NULL;
    void *resized = realloc(block, size);
    if (!block)
        rs_memory_advise(resized, size);
    return resized;
}

static int run(lua_State *L) {
    char **words = lua_touserdata(L, 1);
    luaL_openlibs(L);
    rs_library_register(L);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "repspace.host.main");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int i = 0; words[i]; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

static int complain(const char *message, int status) {
    fprintf(stderr, "repspace: %s\n", message ? message : "failed");
    return status;
}

int main(int count, char **words) {
    (void)count;
    rs_error error;
    if (rs_isa_choose(getenv("REPSPACE_ISA"), &error) != RS_OK)
        return complain(error.text, EXIT_USAGE);
    rs_set_threads(0);
    lua_State *L = luaL_newstate();
    if (!L)
        return complain(rs_status_text(RS_NO_MEMORY), EXIT_FAILURE);
    lua_setallocf(L, allocate, NULL);
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, words);
    rs_interrupt_watch(L);
    int status =
        lua_pcall(L, 1, 1, 0) == LUA_OK ? (int)lua_tointeger(L, -1) : complain(lua_tostring(L, -1), EXIT_FAILURE);
    rs_interrupt_watch(NULL);
    lua_close(L);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS)
        return complain("cannot write the output; check that there is room for it", EXIT_FAILURE);
    return status;
}
