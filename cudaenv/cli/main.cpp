#include "cli/context.hpp"
#include "cli/table.hpp"

int main(int count, char** words) {
  cudaenv::Context context(cudaenv::Environment::of_this_process());
  return cudaenv::dispatch(context, {words + 1, words + count});
}
