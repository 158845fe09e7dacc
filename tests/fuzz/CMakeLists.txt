# Without CUDAENV_FUZZ they are only compiled, so that warnings and clang-tidy cover them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz-targets OBJECT ${sources})
target_compile_options(fuzz-targets PRIVATE -O0)
target_link_libraries(fuzz-targets PRIVATE downloader)

if(CUDAENV_FUZZ)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} PRIVATE downloader)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
