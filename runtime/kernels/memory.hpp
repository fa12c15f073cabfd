#pragma once

#include <cstddef>
#include <string>

namespace tsensor::kernels {

/// Uninitialised memory for a tensor, never null. Throws LimitExceeded if the system has none.
std::byte* acquire_block(std::size_t bytes);
void release_block(std::byte* block, std::size_t bytes);

/// `1.5 GiB`, `12 bytes`.
std::string describe_bytes(double bytes);

}  // namespace tsensor::kernels
