rs_sources(elementary.c isa.c memory.c status.c threads.c)
rs_bindings(errors runtime)
target_sources(repspace PRIVATE ${PROJECT_SOURCE_DIR}/src/bind/bind.c)
