/* Each measure's function takes a pairing (lua/types/scores.lua), and gives a matrix of scores. */
#include "bind/sources.h"
#include "similarity/streamed.h"

static double *push_scores(lua_State *L, const rs_pairing *p) { return rs_push_matrix(L, p->first, p->second)->data; }

static int finish(lua_State *L, const rs_pairing *pairing, rs_status status) {
    rs_check_status(L, status, NULL);
    rs_pairing_complete(pairing, rs_check_matrix(L, -1)->data);
    return 1;
}

static int scores_cosines(lua_State *L) {
    rs_inner_product product = {.rows = luaL_checknumber(L, 2), .means = luaL_checknumber(L, 3)};
    const rs_matrix *bandwidths = lua_isnoneornil(L, 4) ? NULL : rs_check_matrix(L, 4);
    rs_pairing pairing = rs_check_pairing(L, 1);
    luaL_argcheck(L, !bandwidths || rs_matrix_size(bandwidths) == rs_member_count(&pairing), 4, "one for each member");
    product.bandwidths = bandwidths ? bandwidths->data : NULL;
    return finish(L, &pairing, rs_score_cosines(&pairing, product, push_scores(L, &pairing)));
}

static int scores_churchland(lua_State *L) {
    bool scaled = lua_toboolean(L, 2);
    rs_pairing pairing = rs_check_pairing(L, 1);
    return finish(L, &pairing, rs_score_churchland(&pairing, scaled, push_scores(L, &pairing)));
}

int luaopen_repspace_core_scores(lua_State *L) {
    static const luaL_Reg functions[] = {{"cosines", scores_cosines}, {"churchland", scores_churchland}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
