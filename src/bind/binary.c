/* Bytes from files, and the arrays of numbers in them. */
#include "bind/binary.h"

#include "base/memory.h"
#include "base/threads.h"
#include "bind/values.h"
#include "io/file_limits.h"
#include "io/pixels.h"

#include <glib.h>
#include <string.h>

#define SOURCE "rs.Bytes"

rs_bytes *rs_check_bytes(lua_State *L, int index) { return luaL_checkudata(L, index, SOURCE); }

static int binary_close(lua_State *L) {
    rs_bytes_close(rs_check_bytes(L, 1));
    return 0;
}

rs_bytes *rs_push_bytes(lua_State *L) { return rs_push_owner(L, SOURCE, sizeof(rs_bytes), binary_close); }

rs_bytes *rs_push_memory_bytes(lua_State *L, size_t size) {
    rs_bytes *source = rs_push_bytes(L);
    source->bytes = rs_alloc(size, 1);
    rs_check_status(L, source->bytes ? RS_OK : RS_NO_MEMORY, NULL);
    source->size = size;
    return source;
}

int rs_return_refusal(lua_State *L, rs_status status, const rs_error *error) {
    if (status != RS_FAILED)
        rs_check_status(L, status, NULL);
    lua_pushnil(L);
    lua_pushstring(L, error->text);
    return 2;
}

const void *rs_check_buffer(lua_State *L, int index, size_t *length) {
    const rs_matrix *m = rs_test_matrix(L, index);
    if (!m) {
        luaL_checktype(L, index, LUA_TSTRING);
        return lua_tolstring(L, index, length);
    }
    *length = rs_matrix_size(m) * sizeof(double);
    return m->data;
}

static int binary_open(lua_State *L) {
    const char *path = rs_check_path(L, 1);
    rs_error error;
    rs_check_status(L, rs_bytes_open(path, rs_push_bytes(L), &error), &error);
    return 1;
}

static int binary_of(lua_State *L) {
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 1, &length);
    memcpy(rs_push_memory_bytes(L, length)->bytes, bytes, length);
    return 1;
}

static int binary_keep(lua_State *L) {
    const rs_bytes *source = rs_check_bytes(L, 1);
    rs_bytes *kept = rs_push_bytes(L);
    if (source->file && !rs_bytes_keep(source, kept)) {
        lua_gc(L, LUA_GCCOLLECT); /* Garbage may hold descriptors. */
        rs_bytes_keep(source, kept);
    }
    return kept->file ? 1 : 0;
}

static int binary_size(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)rs_check_bytes(L, 1)->size);
    return 1;
}

static int binary_modified(lua_State *L) {
    struct timespec modified = rs_check_bytes(L, 1)->modified;
    lua_pushfstring(L, "%I %I", (lua_Integer)modified.tv_sec, (lua_Integer)modified.tv_nsec);
    return 1;
}

static int binary_read(lua_State *L) {
    const rs_bytes *source = rs_check_bytes(L, 1);
    size_t offset = rs_min(rs_check_size(L, 2), source->size);
    size_t length = rs_min(rs_check_size(L, 3), source->size - offset);
    rs_check_memory(L, 2.0 * (double)length, "the file");
    luaL_Buffer buffer;
    char *bytes = luaL_buffinitsize(L, &buffer, length);
    if (!rs_bytes_read(source, offset, length, bytes))
        rs_fail(L, "the file ends before the data that it describes; copy or save it again");
    luaL_pushresultsize(&buffer, length);
    return 1;
}

static int binary_decode(lua_State *L) {
    size_t length = 0;
    const char *bytes = luaL_checklstring(L, 1, &length), *encoding = luaL_checkstring(L, 2);
    const char *wanted = luaL_optstring(L, 3, "UTF-8");
    rs_check_memory(L, 4.0 * (double)length, "the text");
    rs_bytes *text = rs_push_bytes(L);
    text->bytes = g_convert(bytes, (gssize)length, wanted, encoding, NULL, &text->size, NULL);
    return text->bytes ? 1 : 0;
}

rs_element rs_check_element(lua_State *L, int index) {
    rs_element element;
    luaL_argcheck(L, rs_element_named(luaL_checkstring(L, index), &element), index, "unknown type");
    return element;
}

static int binary_copy(lua_State *L) {
    const rs_bytes *source = rs_check_bytes(L, 1);
    size_t offset = rs_min(rs_check_size(L, 2), source->size);
    size_t length = rs_min(rs_check_size(L, 3), source->size - offset);
    rs_check_memory(L, (double)length, "the array");
    bool whole = rs_bytes_read(source, offset, length, rs_push_memory_bytes(L, length)->bytes);
    rs_check_status(L, rs_cancel_status(), NULL);
    return whole;
}

static int binary_verify(lua_State *L) {
    lua_pushboolean(L, rs_bytes_verify(rs_check_bytes(L, 1)));
    rs_check_status(L, rs_cancel_status(), NULL);
    return 1;
}

/* Returns how many elements there are, up to more than any file holds. */
static double check_shape(lua_State *L, int index, size_t shape[RS_MOST_AXES], size_t *axes) {
    luaL_checktype(L, index, LUA_TTABLE);
    *axes = lua_rawlen(L, index);
    luaL_argcheck(L, *axes <= RS_MOST_AXES, index, "has too many axes");
    double count = 1;
    for (size_t axis = 0; axis < *axes; axis++, lua_pop(L, 1)) {
        lua_rawgeti(L, index, (lua_Integer)axis + 1);
        shape[axis] = rs_check_size(L, -1);
        count = fmin(count * (double)shape[axis], 0x1p60);
    }
    return count;
}

static int binary_matrix(lua_State *L) {
    size_t shape[RS_MOST_AXES] = {1};
    rs_array array = {rs_check_bytes(L, 1), rs_check_size(L, 2), rs_check_element(L, 3), shape, 0, lua_toboolean(L, 5)};
    double count = check_shape(L, 4, shape, &array.axes);
    if ((double)array.offset + count * (double)array.element.size > fmin((double)array.source->size, 0x1p52))
        return 0;
    size_t rows = shape[0], cols = rows > 0 ? (size_t)count / rows : 0;
    rs_status status = rs_array_read(&array, rs_push_matrix(L, rows, cols));
    if (status == RS_FAILED)
        return 0;
    rs_check_status(L, status, NULL);
    return 1;
}

static int binary_layer(lua_State *L) {
    const rs_matrix *m = rs_check_matrix(L, 1);
    size_t count = rs_check_size(L, 2), inner = rs_check_size(L, 3), index = rs_check_size(L, 4) - 1;
    size_t rows = rs_check_size(L, 5), total = rs_matrix_size(m);
    if (index >= count || inner == 0 || rows == 0 || total % count || total / count % inner || total / count % rows)
        return luaL_argerror(L, 2, "does not fit the matrix");
    rs_matrix *layer = rs_push_matrix(L, rows, total / count / rows);
    for (size_t outer = 0; outer < total / count / inner; outer++)
        memcpy(layer->data + outer * inner, m->data + (outer * count + index) * inner, inner * sizeof(double));
    return 1;
}

static int binary_pixels(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = rs_check_size(L, 2), depth = rs_check_size(L, 3), channels = lua_toboolean(L, 4) ? 3 : 1;
    luaL_argcheck(L, count > 0 && count <= UINT32_MAX && (depth == 1 || depth == 2), 2, "is no size of an image");
    size_t rows = lua_rawlen(L, 1);
    rs_matrix *m = rs_push_matrix(L, rows, count * channels);
    for (size_t row = 0; row < rows; row++, lua_pop(L, 1)) {
        size_t length = lua_rawgeti(L, 1, (lua_Integer)row + 1) == LUA_TSTRING ? lua_rawlen(L, -1) : 0;
        rs_pixels image = {(const unsigned char *)lua_tostring(L, -1), count, length == count * depth ? 1 : 3, depth};
        luaL_argcheck(L, length == count * depth * image.channels, 1, "holds an image of another size");
        rs_pixels_widen(&image, channels, rs_matrix_row(m, row));
        rs_check_status(L, rs_cancel_status(), NULL);
    }
    return 1;
}

static int binary_most_expanded(lua_State *L) {
    lua_pushnumber(L, rs_most_expanded(luaL_checknumber(L, 1)));
    return 1;
}

static int binary_data_folder(lua_State *L) {
    lua_pushfstring(L, "%s/repspace/data", g_get_user_data_dir());
    return 1;
}

int luaopen_repspace_core_binary(lua_State *L) {
    static const luaL_Reg functions[] = {{"open", binary_open},
                                         {"of", binary_of},
                                         {"keep", binary_keep},
                                         {"size", binary_size},
                                         {"modified", binary_modified},
                                         {"read", binary_read},
                                         {"decode", binary_decode},
                                         {"matrix", binary_matrix},
                                         {"copy", binary_copy},
                                         {"verify", binary_verify},
                                         {"layer", binary_layer},
                                         {"pixels", binary_pixels},
                                         {"most_expanded", binary_most_expanded},
                                         {"data_folder", binary_data_folder},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
