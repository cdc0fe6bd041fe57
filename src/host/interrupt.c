#include "host/interrupt.h"

#include "base/threads.h"
#include "bind/bind.h"

#include <signal.h>

static lua_State *volatile watched;

static void stop_script(lua_State *L, lua_Debug *frame) {
    (void)frame;
    lua_sethook(L, NULL, 0, 0);
    rs_set_cancelled(false);
    rs_check_status(L, RS_CANCELLED, NULL);
}

static void on_interrupt(int number) {
    if (rs_cancelled()) { /* The first Ctrl-C went unheeded. */
        signal(number, SIG_DFL);
        raise(number);
    }
    rs_set_cancelled(true);
    /* NOLINTNEXTLINE(bugprone-signal-handler): Lua makes lua_sethook safe for this use. */
    lua_sethook(watched, stop_script, LUA_MASKCALL | LUA_MASKCOUNT, 1);
}

void rs_interrupt_watch(lua_State *L) {
    if (L)
        watched = L;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = L ? on_interrupt : SIG_DFL}, NULL);
}
