#include "matrix/map.h"

#include "base/simd.h"

#include <math.h>

RS_INLINE vd mapped(rs_map map, vd x) {
    switch (map) {
    case RS_MAP_ABS:
        return vd_abs(x);
    case RS_MAP_SQRT:
        return vd_sqrt(x);
    case RS_MAP_EXP:
        return vd_exp(x);
    case RS_MAP_LOG:
        return vd_log(x);
    case RS_MAP_TANH:
        return vd_tanh(x);
    case RS_MAP_SIGN:
        return vd_select((vmask)(x > 0), vd_all(1), vd_select((vmask)(x < 0), vd_all(-1), x));
    case RS_MAP_FLOOR:
        for (int lane = 0; lane < VD; lane++)
            x[lane] = floor(x[lane]);
        break;
    }
    return x;
}

static void apply(rs_map map, const double *in, size_t count, double *out) {
    size_t whole = count - count % VD;
    for (size_t i = 0; i < whole; i += VD)
        vd_store(out + i, mapped(map, vd_load(in + i)));
    vd rest = {0};
    memcpy(&rest, in + whole, (count - whole) * sizeof *in);
    rest = mapped(map, rest);
    memcpy(out + whole, &rest, (count - whole) * sizeof *out);
}

const rs_map_kernel RS_KERNEL(rs_map_kernels) = {apply};
