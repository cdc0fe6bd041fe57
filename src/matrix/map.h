/* The vector loop behind rs_matrix_map. */
#ifndef RS_MAP_H
#define RS_MAP_H
#include "base/isa.h"
#include "matrix/matrix.h"

typedef struct {
    void (*apply)(rs_map map, const double *in, size_t count, double *out);
} rs_map_kernel;
RS_DECLARE_KERNELS(rs_map_kernel, rs_map_kernels)
#endif
