rs_sources(gate.c output.c)
rs_bindings(files)
