cmake_minimum_required(VERSION 3.18)
project(repspace VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(REPSPACE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(REPSPACE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

# A contraction left to the compiler would change bits from one machine to the next.
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE)
include_directories(src ${PROJECT_BINARY_DIR}/generated)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-pass-failed) # `omp simd` is only a hint.
endif()
if(REPSPACE_WERROR)
  add_compile_options(-Werror)
endif()
if(REPSPACE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4)
pkg_check_modules(COMMON REQUIRED IMPORTED_TARGET glib-2.0 sleef openblas)
link_libraries(PkgConfig::COMMON OpenMP::OpenMP_C m)

add_executable(repspace)
set_target_properties(repspace PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(repspace PRIVATE PkgConfig::LUA)

# Each folder of src/ says what it adds, with the functions in parts.cmake.
include(scripts/cmake/parts.cmake)
file(GLOB parts CONFIGURE_DEPENDS src/*/part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
rs_write_binding_list()

include(scripts/cmake/package.cmake)
