#include "core/parallel.hpp"

#include <algorithm>

namespace ethmeasure {

void for_each_block(std::int64_t count, std::int64_t block_size,
                    const std::function<void(std::int64_t, std::int64_t)>& work) {
#pragma omp parallel for schedule(dynamic) if (count > block_size)
  for (std::int64_t first = 0; first < count; first += block_size) {
    work(first, std::min(first + block_size, count));
  }
}

}  // namespace ethmeasure
