rs_sources(arithmetic.c arrange.c product.c reduce.c)
rs_kernels(map.kernel.c)
rs_bindings(matrix)
