#include "io/image.h"
#include "bind/binary.h"

static int image_decode(lua_State *L) {
    static const char *const formats[] = {"png", "jpeg", "gif", NULL};
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 1, &length), *format = formats[luaL_checkoption(L, 2, NULL, formats)];
    rs_bytes *pixels = rs_push_bytes(L);
    rs_image image;
    rs_error error;
    rs_status status = rs_image_decode(bytes, length, format, &image, pixels, &error);
    if (status != RS_OK)
        return rs_return_refusal(L, status, &error);
    lua_pushlstring(L, pixels->bytes, pixels->size);
    rs_bytes_close(pixels);
    lua_pushinteger(L, (lua_Integer)image.width);
    lua_pushinteger(L, (lua_Integer)image.height);
    return 3;
}

int luaopen_repspace_core_image(lua_State *L) {
    static const luaL_Reg functions[] = {{"decode", image_decode}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
