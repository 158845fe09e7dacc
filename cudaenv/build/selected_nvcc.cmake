# Read before each project() of a CMakeLists.txt that has the path of its author's nvcc written into it.
include_guard(GLOBAL)
get_filename_component(CUDAENV_NVCC "${CMAKE_CURRENT_LIST_DIR}/../bin/nvcc" ABSOLUTE)

function(cudaenv_select_nvcc variable access path)
  if(access STREQUAL "MODIFIED_ACCESS" AND path MATCHES "/nvcc$")
    set(${variable} "${CUDAENV_NVCC}" PARENT_SCOPE)
  endif()
endfunction()

# The path may be set before project(), or at any time after it.
cudaenv_select_nvcc(CMAKE_CUDA_COMPILER MODIFIED_ACCESS "${CMAKE_CUDA_COMPILER}")
variable_watch(CMAKE_CUDA_COMPILER cudaenv_select_nvcc)
