rs_sources(digest.c gate.c output.c paths.c)
rs_bindings(files)
