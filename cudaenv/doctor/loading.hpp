#pragma once

// What a process would load, with what cuDNN and the frameworks open by themselves.

#include <memory>

#include "loader/load_plan.hpp"
#include "python/frameworks.hpp"

namespace cudaenv::doctor {

/// The toolkit's libraries, the add-ons' and the driver's.
bool is_cuda_library(std::string_view name);
/// The catalogue's component for a library or a part of one, such as `cublas` for libcublasLt; or empty.
std::string component_of_library(std::string_view name);

/// Opens the parts of each loaded cuDNN, as its front library would.
void open_cudnn_parts(loader::LoadPlan& plan);
/// Opens what importing a framework and then using a GPU would.
void open_framework(loader::LoadPlan& plan, const python::Framework& framework, const python::Python& python);

/// A program or a library. One that calls into Python is loaded into that Python, after torch if it needs it.
std::unique_ptr<loader::LoadPlan> plan_of_file(const fs::path& file, const Environment& environment,
                                               const std::optional<python::Python>& python);
/// The folder or the extension module that `import name` finds; or an empty path.
fs::path find_package(const std::string& name, const python::Python& python);
/// Every native module of a package, loaded into its Python.
std::unique_ptr<loader::LoadPlan> plan_of_package(const fs::path& package, const Environment& environment,
                                                  const python::Python& python);

/// The unresolved symbols that no missing library accounts for.
std::vector<loader::Unresolved> unresolved_in(const loader::LoadPlan& plan);
bool links_to_torch(const loader::Linkage& linkage);

}  // namespace cudaenv::doctor
