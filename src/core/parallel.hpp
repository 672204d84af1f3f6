#pragma once

#include <cstdint>
#include <functional>

namespace ethmeasure {

// Calls work(first, last) for the consecutive blocks of `block_size` indices below `count`, on the
// OpenMP team if there are several. The blocks do not depend on the team, so sums formed block by
// block repeat bit for bit. `work` must not throw.
void for_each_block(std::int64_t count, std::int64_t block_size,
                    const std::function<void(std::int64_t first, std::int64_t last)>& work);

}  // namespace ethmeasure
