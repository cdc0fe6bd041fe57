# Turns the binary into a libFuzzer harness. tests/fuzz/run includes it in a build of its own.
add_compile_options(-fsanitize=fuzzer-no-link)

function(rs_swap_main)
  set_source_files_properties(src/host/main.c PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(repspace PRIVATE tests/fuzz/harness.c)
  target_link_options(repspace PRIVATE -fsanitize=fuzzer)
endfunction()
cmake_language(DEFER CALL rs_swap_main)
