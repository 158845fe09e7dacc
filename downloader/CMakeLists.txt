find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_executable(cudaenv-download main.cpp checksum.cpp progress.cpp transfer.cpp unpacking.cpp)
target_link_libraries(cudaenv-download PRIVATE core CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto)
target_link_options(cudaenv-download PRIVATE ${STANDALONE_LINK_OPTIONS})
add_dependencies(cudaenv cudaenv-download)
place_program(cudaenv-download libexec/cudaenv)
