# What several bindings share. Each binding is listed by the part that it binds.
rs_sources(sources.c values.c)
