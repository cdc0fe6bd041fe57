rs_sources(information.c mass.c points.c rounding.c sliver.c)
rs_kernels(sampling.kernel.c)
rs_bindings(content)
