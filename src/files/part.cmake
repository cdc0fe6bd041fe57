rs_sources(gate.c output.c paths.c)
rs_bindings(files)
