// torch's AT_DISPATCH macros call this to learn the element type. Newer releases lack this overload.
#pragma once

#include <ATen/core/DeprecatedTypeProperties.h>

namespace detail {
inline at::ScalarType scalar_type(const at::DeprecatedTypeProperties& type) { return type.scalarType(); }
}  // namespace detail
