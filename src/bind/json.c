/* JSON, through jansson. Lua puts tables in order first, and gives an object as {keys = list, values...}. */
#include "base/threads.h"
#include "bind/values.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DOCUMENT "rs.Document"

enum { DEEPEST = 200, JANSSON_BYTES_A_NUMBER = 100 };

/* Owns what jansson has made, across Lua's errors. */
typedef struct {
    json_t *root;
    char *text;
} document;

static int document_release(lua_State *L) {
    document *held = luaL_checkudata(L, 1, DOCUMENT);
    json_decref(held->root);
    free(held->text);
    *held = (document){0};
    return 0;
}

static document *push_document(lua_State *L) {
    document *held = rs_push_owner(L, DOCUMENT, sizeof *held, document_release);
    lua_toclose(L, -1);
    return held;
}

static json_t *number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

/* Each new value joins its parent at once, so that the root owns it. `key` is NULL in an array. */
static json_t *attach(lua_State *L, json_t *parent, const char *key, json_t *value) {
    if ((key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value)) != 0)
        rs_fail(L, "cannot make JSON: some text is not UTF-8, or memory ran out; check the names and labels");
    return value;
}

static void add_matrix(lua_State *L, json_t *rows, const rs_matrix *m) {
    rs_check_memory(L, JANSSON_BYTES_A_NUMBER * (double)m->rows * ((double)m->cols + 1), "so much JSON");
    for (size_t i = 0; i < m->rows; i++) {
        json_t *row = attach(L, rows, NULL, json_array());
        for (size_t j = 0; j < m->cols; j++)
            attach(L, row, NULL, number(rs_matrix_row(m, i)[j]));
        rs_check_status(L, rs_cancel_status(), NULL);
    }
}

static void add_value(lua_State *L, json_t *parent, const char *key, int depth);

static void add_table(lua_State *L, json_t *parent, const char *key, int depth) {
    if (depth > DEEPEST)
        rs_fail(L, "a table holds itself, or is over %d deep; flatten it", DEEPEST);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int table = lua_gettop(L);
    bool keyed = rs_push_field(L, table, "keys") == LUA_TTABLE;
    json_t *own = attach(L, parent, key, keyed ? json_object() : json_array());
    for (lua_Integer i = 1; (size_t)i <= lua_rawlen(L, table); i++, lua_settop(L, table + 1)) {
        const char *name = keyed && lua_rawgeti(L, table + 1, i) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
        lua_rawgeti(L, table, i);
        add_value(L, own, name, depth + 1);
    }
}

static void add_value(lua_State *L, json_t *parent, const char *key, int depth) {
    const rs_matrix *m = rs_test_matrix(L, -1);
    if (m)
        add_matrix(L, attach(L, parent, key, json_array()), m);
    else if (lua_istable(L, -1))
        add_table(L, parent, key, depth);
    else if (lua_isinteger(L, -1))
        attach(L, parent, key, json_integer(lua_tointeger(L, -1)));
    else if (lua_type(L, -1) == LUA_TNUMBER)
        attach(L, parent, key, number(lua_tonumber(L, -1)));
    else if (lua_type(L, -1) == LUA_TSTRING)
        attach(L, parent, key, json_stringn(lua_tostring(L, -1), lua_rawlen(L, -1)));
    else if (lua_isboolean(L, -1) || lua_isnil(L, -1))
        attach(L, parent, key, lua_isnil(L, -1) ? json_null() : json_boolean(lua_toboolean(L, -1)));
    else
        rs_fail(L, "JSON cannot hold a %s; leave it out", luaL_typename(L, -1));
}

static int take_text(const char *text, size_t length, void *out) {
    return rs_cancelled() || fwrite_unlocked(text, 1, length, out) < length ? -1 : 0;
}

static int encode(lua_State *L) {
    lua_settop(L, 2);
    document *held = push_document(L);
    held->root = json_array();
    lua_pushvalue(L, 1);
    add_value(L, held->root, NULL, 0);
    size_t flags = JSON_ENCODE_ANY | JSON_INDENT(lua_toboolean(L, 2) ? 2 : 0), length = 0;
    FILE *out = open_memstream(&held->text, &length);
    bool whole = out && json_dump_callback(json_array_get(held->root, 0), take_text, out, flags) == 0;
    whole = out && fclose(out) == 0 && whole && held->text;
    rs_check_status(L, rs_cancelled() ? RS_CANCELLED : whole ? RS_OK : RS_NO_MEMORY, NULL);
    lua_pushlstring(L, held->text, length);
    return 1;
}

static bool push_value(lua_State *L, json_t *value, int depth) {
    luaL_checkstack(L, 3, NULL);
    if (json_is_integer(value))
        lua_pushinteger(L, json_integer_value(value));
    else if (json_is_real(value) || json_is_null(value))
        lua_pushnumber(L, json_is_null(value) ? NAN : json_real_value(value));
    else if (json_is_string(value))
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
    else if (json_is_boolean(value))
        lua_pushboolean(L, json_is_true(value));
    else
        lua_newtable(L);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (depth > DEEPEST || !push_value(L, json_array_get(value, i), depth + 1))
            return false;
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        if (depth > DEEPEST || !push_value(L, json_object_iter_value(at), depth + 1))
            return false;
        lua_setfield(L, -2, json_object_iter_key(at));
    }
    return true;
}

static int decode(lua_State *L) {
    size_t length = 0;
    const char *text = luaL_checklstring(L, 1, &length);
    document *held = push_document(L);
    json_error_t error;
    held->root = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    if (held->root && push_value(L, held->root, 0))
        return 1;
    lua_pushnil(L);
    if (held->root)
        lua_pushfstring(L, "it is nested over %d deep", DEEPEST);
    else
        lua_pushfstring(L, "line %d: %s", error.line, error.text);
    return 2;
}

int luaopen_repspace_core_json(lua_State *L) {
    static const luaL_Reg functions[] = {{"encode", encode}, {"decode", decode}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
