rs_sources(random.c)
rs_kernels(fill.kernel.c)
rs_bindings(random)
