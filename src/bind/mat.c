#include "io/mat.h"
#include "bind/binary.h"

static int mat_unpack(lua_State *L) {
    const rs_bytes *file = rs_check_bytes(L, 1);
    rs_error error;
    rs_status status = rs_mat_unpack(file, rs_push_bytes(L), &error);
    return status == RS_OK ? 1 : rs_return_refusal(L, status, &error);
}

int luaopen_repspace_core_mat(lua_State *L) {
    static const luaL_Reg functions[] = {{"unpack", mat_unpack}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
