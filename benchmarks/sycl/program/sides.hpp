#pragma once

#include "harness/side.hpp"

#include <sycl/sycl.hpp>

#include <string_view>

namespace capstan::bench {

/// `size` is a number of live allocations for the launches on USM, and else a number of bytes.
SidePtr make_sycl_side(std::string_view name, const sycl::device& device, std::size_t size);

}  // namespace capstan::bench
