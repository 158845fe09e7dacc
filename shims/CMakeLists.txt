add_executable(cudaenv-probe probe.cpp gpu_exercises.cpp)
add_executable(cudaenv-launcher launcher.cpp)
target_link_libraries(cudaenv-probe PRIVATE ${CMAKE_DL_LIBS})

# They link to libc alone, and an RPATH would change what the probe loads.
foreach(program cudaenv-probe cudaenv-launcher)
  target_compile_options(${program} PRIVATE -fno-exceptions -fno-rtti)
  target_link_options(${program} PRIVATE -Wl,--as-needed -static-libstdc++ -static-libgcc)
  set_target_properties(${program} PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
  place_program(${program} libexec/cudaenv)
endforeach()
