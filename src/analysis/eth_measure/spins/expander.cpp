#include "analysis/eth_measure/spins/expander.hpp"

#include "core/sizes.hpp"

namespace ethmeasure::spins {
namespace {

// An odd number of 128-byte lines or more, so that the vectors do not share cache sets.
std::int64_t get_expanded_stride(const HilbertSpace& space) {
  constexpr std::int64_t kStep = 32;
  return (divide_up(static_cast<std::int64_t>(space.get_dimension()), kStep) | 1) * kStep;
}

}  // namespace

SpinSector::SpinSector(const Sector& basis, int max_bodies)
    : space(basis.get_hilbert_space()), m_max(max_bodies), filter(basis.get_spec()) {
  const ProductSpace& product_space = basis.get_product_space();
  const bool is_full_space = product_space.get_count() == space.get_dimension();
  const int site_count = space.lattice.site_count;
  const int radix = space.local_space.get_dimension();
  entries.reserve(product_space.size());
  for (auto cursor = product_space.get_cursor(0); cursor.index < product_space.size();
       product_space.advance(cursor)) {
    const std::int32_t index = basis.get_basis_index(cursor.index);
    if (index == Sector::kOutside) continue;
    auto address = static_cast<std::uint32_t>(is_full_space ? cursor.index : 0);
    for (int site = site_count - 1; site >= 0 && !is_full_space; --site) {
      address = address * radix + cursor.state[site];
    }
    const Complex amplitude = basis.get_amplitude(cursor.index);
    entries.push_back({address, index, amplitude.real(), amplitude.imag()});
  }
}

std::int64_t get_expanded_bytes(const HilbertSpace& space, ScalarType type) {
  return get_expanded_stride(space) * type.bytes();
}

Expander::Expander(const SpinSector& sector, const MeasureInput& input, std::int64_t capacity) {
  Algebra& algebra = *input.kernels.algebra;
  const std::int64_t bytes = capacity * get_expanded_bytes(sector.space, get_working_type(input));
  entries_ = algebra.upload_copy(sector.entries);
  buffer_ = algebra.allocate(bytes);
  algebra.zero(buffer_.get(), bytes);
  common_ = {.vectors = &input.vectors,
             .entries = get_data<ExpansionEntry>(entries_),
             .entry_count = std::ssize(sector.entries),
             .type = get_working_type(input),
             .buffer = buffer_.get(),
             .stride = get_expanded_stride(sector.space)};
}

}  // namespace ethmeasure::spins
