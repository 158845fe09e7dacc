find_path(FOLDER_OF_DOCTEST doctest/doctest.h REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_include_directories(unit-tests PRIVATE .)
target_include_directories(unit-tests SYSTEM PRIVATE ${FOLDER_OF_DOCTEST})
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE core)

# Compiled here too, so that warnings and clang-tidy cover them. tests/fuzz/run builds the fuzzers.
file(GLOB fuzz_targets CONFIGURE_DEPENDS ../fuzz/*.cpp)
add_library(fuzz-targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz-targets PRIVATE core)
