rs_sources(apply.c descent.c gram.c inputs.c model.c monitor.c pool.c scg.c score.c split.c start.c train.c)
rs_sources(batch.c objective.c)
rs_kernels(product.kernel.c unit.kernel.c vector.kernel.c)
rs_bindings(inputs network training)
