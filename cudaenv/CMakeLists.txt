file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/shell/* ${PROJECT_SOURCE_DIR}/completions/* */*.toml doctor/messages/*.toml */*.cu build/*.py build/*.cmake build/headers/*.h)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=embedded.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
if(CUDAENV_FUZZ)
  list(FILTER sources EXCLUDE REGEX "/cudaenv/cli/[a-z_/]+\\.cpp$")
endif()
add_library(core STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(core PUBLIC .)
target_link_libraries(core PUBLIC dependencies)
target_compile_definitions(core PRIVATE CUDAENV_RELEASE="${PROJECT_VERSION}")
compile_by_module(core ${sources})
set_source_files_properties(base/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(cudaenv cli/main.cpp)
target_link_libraries(cudaenv PRIVATE core)
target_link_options(cudaenv PRIVATE ${STANDALONE_LINK_OPTIONS} ${MAIN_LINK_OPTIONS})
add_dependencies(cudaenv cudaenv-probe cudaenv-launcher)
place_program(cudaenv bin)
