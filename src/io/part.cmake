rs_sources(array.c number.c records.c bytes.c table.c)
rs_bindings(binary tables)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(repspace PRIVATE ${CSV_LIBRARY})

rs_optional_binding(mat SOURCES mat.c PACKAGES matio APT libmatio-dev)
