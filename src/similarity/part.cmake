rs_sources(../matrix/apart.c ../matrix/factor.c)
rs_bindings(factor)

rs_sources(distances.c ranks.c ../bind/sources.c)
rs_kernels(distances.kernel.c)
rs_bindings(distances)

rs_sources(pairing.c streamed.c sweep.c)
rs_kernels(sums.kernel.c)
rs_bindings(scores scoresheet)
