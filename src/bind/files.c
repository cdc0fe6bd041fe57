/* Whole files and folders for the Lua library, which never uses io.open: everything here passes the gate. */
#include "bind/bind.h"
#include "files/output.h"

#include <errno.h>
#include <glib.h>

static int close_stream(lua_State *L) {
    const luaL_Stream *stream = lua_touserdata(L, 1);
    return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

static int files_open(lua_State *L) {
    const char *path = rs_check_path(L, 1);
    luaL_Stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
    *stream = (luaL_Stream){0};
    luaL_setmetatable(L, LUA_FILEHANDLE);
    rs_error error;
    rs_check_status(L, rs_gate_open(path, &stream->f, &error), &error);
    stream->closef = close_stream;
    return 1;
}

static int files_write(lua_State *L) {
    const char *path = rs_check_path(L, 1);
    size_t length = 0;
    const char *text = luaL_checklstring(L, 2, &length);
    rs_error error;
    rs_output output;
    rs_check_status(L, rs_output_open(path, &output, &error), &error);
    fwrite(text, 1, length, output.file);
    rs_check_status(L, rs_output_close(&output, RS_OK, &error), &error);
    return 0;
}

static rs_path check_admitted(lua_State *L, rs_access access) {
    rs_error error;
    rs_path path;
    rs_check_status(L, rs_gate_admit(rs_check_path(L, 1), access, &path, &error), &error);
    return path;
}

static int files_kind(lua_State *L) {
    rs_path path = check_admitted(L, RS_LOOK);
    if (!g_file_test(path.text, G_FILE_TEST_EXISTS))
        return 0;
    lua_pushstring(L, g_file_test(path.text, G_FILE_TEST_IS_DIR) ? "folder" : "file");
    return 1;
}

static int files_make_folder(lua_State *L) {
    rs_path path = check_admitted(L, RS_WRITE);
    if (g_mkdir_with_parents(path.text, 0777) != 0)
        rs_fail(L, "cannot make the folder %s: %s; choose another place", lua_tostring(L, 1), g_strerror(errno));
    return 0;
}

static int list_names(lua_State *L) {
    GDir *folder = lua_touserdata(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        lua_pushstring(L, name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int files_list(lua_State *L) {
    rs_path path = check_admitted(L, RS_LOOK);
    GDir *folder = g_dir_open(path.text, 0, NULL);
    if (!folder)
        rs_fail(L, "cannot list %s: %s; check the path", lua_tostring(L, 1), g_strerror(errno));
    lua_pushcfunction(L, list_names);
    lua_pushlightuserdata(L, folder);
    int status = lua_pcall(L, 1, 1, 0);
    g_dir_close(folder);
    return status == LUA_OK ? 1 : lua_error(L);
}

static int files_sha256(lua_State *L) {
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 1, &length);
    char text[65];
    char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
    g_strlcpy(text, sum, sizeof text);
    g_free(sum);
    lua_pushstring(L, text);
    return 1;
}

int luaopen_repspace_core_files(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"open", files_open}, {"write", files_write},   {"kind", files_kind}, {"make_folder", files_make_folder},
        {"list", files_list}, {"sha256", files_sha256}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
