rs_sources(array.c number.c pixels.c sheet.c square.c records.c bytes.c table.c)
rs_bindings(binary square tables)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(repspace PRIVATE ${CSV_LIBRARY})

rs_optional_binding(mat SOURCES mat.c PACKAGES matio APT libmatio-dev)
rs_optional_binding(image SOURCES image.c PACKAGES gdk-pixbuf-2.0 APT libgdk-pixbuf-2.0-dev)
rs_optional_binding(archive SOURCES archive.c PACKAGES libzip APT libzip-dev)
rs_optional_binding(json PACKAGES jansson APT libjansson-dev)
