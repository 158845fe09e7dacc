#pragma once

// Shared by the parts of the probe, which links to libc alone.

#include <dlfcn.h>

#include <cstdio>

/// Prints `cudaenv:KEY=VALUE` on a line of its own, at once, since the next call may abort.
inline void answer(const char* key, const char* value) {
  std::printf("\ncudaenv:%s=", key);
  for (; *value != '\0'; ++value) {
    if (*value == '%' || *value == '\n') {
      std::printf("%%%02X", static_cast<unsigned>(*value));
    } else {
      std::putchar(*value);
    }
  }
  std::putchar('\n');
  std::fflush(stdout);
}

inline void answer_number(const char* key, long long value) {
  std::printf("\ncudaenv:%s=%lld\n", key, value);
  std::fflush(stdout);
}

/// Null, with the loader's message answered, when it will not load.
inline void* open_library(const char* name) {
  void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) answer("error", dlerror());
  return library;
}

inline constexpr int no_such_function = -1;

/// Calls a function of the library that returns a status. The arguments must have its exact types.
template <typename... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function == nullptr ? no_such_function : function(arguments...);
}

int run_convolution(const char* cudart, const char* cudnn);
int run_allreduce(const char* cudart, const char* nccl);
