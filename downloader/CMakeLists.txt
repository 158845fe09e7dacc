find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(downloader STATIC checksum.cpp progress.cpp transfer.cpp unpacking.cpp)
set_target_properties(downloader PROPERTIES UNITY_BUILD ON)
target_include_directories(downloader PUBLIC .)
target_link_libraries(downloader PUBLIC core CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto)

add_executable(cudaenv-download main.cpp)
target_link_libraries(cudaenv-download PRIVATE downloader)
target_link_options(cudaenv-download PRIVATE ${STANDALONE_LINK_OPTIONS})
add_dependencies(cudaenv cudaenv-download)
place_program(cudaenv-download libexec/cudaenv)
