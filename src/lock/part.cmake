rs_sources(sketch.c)
rs_bindings(isolate sketch)
