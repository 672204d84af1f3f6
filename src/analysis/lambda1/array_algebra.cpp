#include "analysis/lambda1/array_algebra.hpp"

#include <algorithm>

#include "linalg/backend_array.hpp"

namespace ethmeasure::lambda1 {

void combine_arrays(const KernelSet& kernels, double* target, std::int64_t length,
                    std::initializer_list<Combination::Term> terms) {
  Combination combination{
      .target = target, .term_count = static_cast<int>(terms.size()), .length = length};
  std::ranges::copy(terms, std::begin(combination.terms));
  kernels.lambda1->run(combination);
}

void scale_segments(const KernelSet& kernels, double* target, const double* source,
                    std::int64_t length, const std::vector<double>& factors) {
  const BackendArray uploaded(*kernels.algebra, factors);
  kernels.lambda1->run(
      Combination{target, {{1, source}}, 1, length, std::ssize(factors), uploaded.data()});
}

std::vector<double> compute_dot_products(const KernelSet& kernels, const DotProducts& products) {
  const std::int64_t segment_count = products.get_result_count();
  const Array sums(*kernels.algebra, segment_count);
  kernels.algebra->zero(as_bytes(sums.data()), 8 * segment_count);
  kernels.lambda1->add(products, sums.data());
  const auto segments =
      download_values<double>(*kernels.algebra, as_bytes(sums.data()), segment_count);
  std::vector<double> results(products.count);
  for (std::int64_t segment = 0; segment < segment_count; ++segment) {
    results[segment / products.get_chunk_count()] += segments[segment];
  }
  return results;
}

}  // namespace ethmeasure::lambda1
