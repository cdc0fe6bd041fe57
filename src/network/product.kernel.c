/* The matrix product of training, in single and in double precision, and for several networks at once. */
#include "network/product.h"

#include "base/simd.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum { LOOK_AHEAD = 16, ROW_VECTORS = 12 };

#define REAL float
#define VECTOR vf
#define WIDTH VF
#define MAX_ROWS (RS_REGISTERS == 32 ? 9 : 6)
#define MAX_VECTORS 2
#include "network/product_body.h"

#define REAL double
#define VECTOR vd
#define WIDTH VD
#define MAX_ROWS 6
#define MAX_VECTORS (RS_REGISTERS == 32 ? 4 : 2)
#include "network/product_body.h"

typedef vf lanes;
RS_INLINE lanes lanes_load(const lanes *from) { return *from; }
RS_INLINE void lanes_store(lanes *to, lanes x) { *to = x; }
RS_INLINE lanes lanes_all(lanes x) { return x; }
RS_INLINE lanes lanes_fma(lanes a, lanes b, lanes c) { return vf_fma(a, b, c); }

#define REAL lanes
#define VECTOR lanes
#define WIDTH 1
#define MAX_ROWS 8
#define MAX_VECTORS (RS_REGISTERS == 32 ? 2 : 1)
#include "network/product_body.h"

const rs_product_kernel RS_KERNEL(rs_multiply) = {vf_product, vd_product, lanes_product};
