# What several bindings share. Each binding is listed by the part that it binds.
rs_sources(bind.c problem.c sources.c values.c)
