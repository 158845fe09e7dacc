// For the program by which CMake learns what `native` means. It answers with the target GPUs, which need not
// be in this machine. CUDAENV_NATIVE is a list such as 80_86.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CUDAENV_QUOTED(list) #list
#define CUDAENV_TEXT_OF(list) CUDAENV_QUOTED(list)

__attribute__((constructor)) static void cudaenv_answer_native(void) {
  for (const char* at = CUDAENV_TEXT_OF(CUDAENV_NATIVE); *at != '\0'; ++at) putchar(*at == '_' ? ';' : *at);
  exit(0);
}
