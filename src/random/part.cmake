rs_sources(random.c)
rs_bindings(random)
