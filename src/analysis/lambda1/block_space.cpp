#include "analysis/lambda1/block_space.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/lambda1/irreps.hpp"
#include "linalg/backend_array.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure::lambda1 {
namespace {

constexpr double kMaxPadding = 1.04;

// Appends the rows of the group's Fourier transform for one irrep, and the columns of its inverse.
void append_components(const Irrep& irrep, bool complex_operators,
                       std::vector<Eigen::VectorXcd>& forward,
                       std::vector<Eigen::VectorXcd>& inverse) {
  const std::int64_t order = std::ssize(irrep.matrices);
  const int dimension = irrep.get_dimension();
  for (int part = 0; part < (complex_operators || irrep.real ? 1 : 2); ++part) {
    for (int index = 0; index < dimension * dimension; ++index) {
      Eigen::VectorXcd row(order);
      for (int g = 0; g < order; ++g) {
        const Complex value = irrep.matrices[g](index / dimension, index % dimension);
        row[g] = complex_operators ? value : part == 0 ? value.real() : value.imag();
      }
      inverse.emplace_back(row.conjugate() * (1.0 * irrep.copy_count * dimension / order));
      forward.push_back(std::move(row));
    }
  }
}

Buffer upload_columns(Algebra& algebra, const std::vector<Eigen::VectorXcd>& columns,
                      bool complex) {
  std::vector<double> values;
  for (const Complex value : std::views::join(columns)) {
    values.push_back(value.real());
    if (complex) values.push_back(value.imag());
  }
  return algebra.upload_copy(values);
}

}  // namespace

BlockSpace::BlockSpace(OperatorSpace& operators, std::int64_t capacity)
    : operators_(operators), kernels_(operators.get_kernels()), capacity_(capacity) {
  Algebra& algebra = *kernels_.algebra;
  const RowLayout& layout = operators.get_layout();
  const OrbitBasis& basis = layout.get_basis();
  const bool complex = operators.get_type().complex;
  const std::vector<Irrep> irreps = find_irreps(basis, !complex);
  std::vector<Eigen::VectorXcd> forward;
  std::vector<Eigen::VectorXcd> inverse;
  std::vector<std::int64_t> first_components;
  for (const Irrep& irrep : irreps) {
    first_components.push_back(std::ssize(forward));
    append_components(irrep, complex, forward, inverse);
  }
  component_count_ = std::ssize(forward);
  for (Eigen::VectorXcd& row : forward) row = row.conjugate();  // it is applied as an adjoint
  fourier_matrix_ = upload_columns(algebra, forward, complex);
  inverse_fourier_matrix_ = upload_columns(algebra, inverse, complex);

  std::vector<Block> blocks;
  for (const auto [charge_class, orbits] : std::views::enumerate(basis.get_charge_classes())) {
    const std::int64_t first_pair = layout.get_row_starts()[orbits.first] / basis.get_order();
    for (const auto [index, irrep] : std::views::enumerate(irreps)) {
      // In a class of two charges, an irrep and its partner have the same block.
      const bool has_partner = basis.has_two_charges(charge_class) && irrep.flip_partner != index;
      if (has_partner && irrep.flip_partner < index) continue;
      omits_blocks_ = omits_blocks_ || has_partner;
      std::vector<std::int32_t> vector_orbits;
      std::vector<std::int32_t> orbit_start = {0};
      std::vector<Complex> vectors;
      for (std::int32_t orbit = 0; orbit < orbits.size(); ++orbit) {
        const Eigen::MatrixXcd own = find_orbit_vectors(basis, irrep, orbits.first + orbit);
        vector_orbits.insert(vector_orbits.end(), own.cols(), orbit);
        orbit_start.push_back(static_cast<std::int32_t>(vector_orbits.size()));
        vectors.append_range(std::span(own.data(), own.size()));
      }
      Block& block = blocks.emplace_back();
      block.tables.push_back(algebra.upload_copy(vector_orbits));
      block.tables.push_back(algebra.upload_copy(orbit_start));
      block.tables.push_back(algebra.upload_copy(vectors));
      block.view = {.component_count = component_count_,
                    .component_stride = get_pair_count() * component_count_,
                    .orbit_count = orbits.size(),
                    .irrep_dimension = irrep.get_dimension(),
                    .dimension = std::ssize(vector_orbits),
                    .orbits = get_data<std::int32_t>(block.tables[0]),
                    .orbit_start = get_data<std::int32_t>(block.tables[1]),
                    .vectors = get_data<Amplitude>(block.tables[2])};
      block.view.weight = has_partner ? 2 : 1;
      block.complex = !irrep.real;
      block.first_component = first_pair * component_count_ + first_components[index];
      block.multiplicity = block.view.weight * irrep.copy_count * irrep.get_dimension();
    }
  }
  assign_shapes(std::move(blocks));
}

void BlockSpace::assign_shapes(std::vector<Block> blocks) {
  std::ranges::stable_sort(blocks, std::greater(), [](const Block& block) {
    return std::pair(block.complex, block.view.dimension);
  });
  for (Block& block : blocks) {
    const ScalarType type{block.complex};
    const std::int64_t dimension = std::max<std::int64_t>(block.view.dimension, 1);
    if (shapes_.empty() || shapes_.back().type != type ||
        static_cast<double>(shapes_.back().dimension) >
            kMaxPadding * static_cast<double>(dimension)) {
      // An even offset aligns complex numbers.
      const std::int64_t end = shapes_.empty() ? 0 : shapes_.back().find_slot(capacity_);
      shapes_.push_back({dimension, type, {}, end + end % 2});
    }
    shapes_.back().blocks.push_back(std::move(block));
  }
}

Array BlockSpace::make_array() const {
  return {*kernels_.algebra, shapes_.back().find_slot(capacity_)};
}

std::int64_t BlockSpace::get_pair_count() const {
  return operators_.get_layout().get_size() / operators_.get_layout().get_basis().get_order();
}

template <template <bool> class Kernel>
void BlockSpace::run_on_blocks(const double* components, const double* blocks,
                               IndexRange slots) const {
  const ScalarType type = operators_.get_type();
  for (const Shape& shape : shapes_) {
    const double* first_block = blocks + shape.find_slot(slots.first);
    for (const auto [index, block] : std::views::enumerate(shape.blocks)) {
      BlockView kernel = block.view;
      kernel.components = {as_bytes(components + block.first_component * type.components()),
                           type.complex};
      kernel.block =
          reinterpret_cast<double*>(as_bytes(first_block + index * shape.get_block_size()));
      kernel.padded_dimension = shape.dimension;
      kernel.block_stride = shape.get_slot_size() / shape.type.components();
      kernel.batch = slots.size();
      kernels_.lambda1->run(block.complex ? Map(Kernel<true>{kernel}) : Map(Kernel<false>{kernel}));
    }
  }
}

void BlockSpace::convert_from_rows(const double* rows, double* blocks, IndexRange slots) const {
  const ScalarType type = operators_.get_type();
  const std::int64_t order = operators_.get_layout().get_basis().get_order();
  const std::int64_t pair_count = slots.size() * get_pair_count();
  const Array components(*kernels_.algebra, pair_count * component_count_ * type.components());
  kernels_.algebra->multiply({.type = type,
                              .rows = component_count_,
                              .columns = pair_count,
                              .inner = order,
                              .left = {fourier_matrix_.get(), order},
                              .left_form = Form::kAdjoint,
                              .right = {as_bytes(rows), order},
                              .result = {as_bytes(components.data()), component_count_}});
  run_on_blocks<BlockFromComponents>(components.data(), blocks, slots);
}

void BlockSpace::convert_to_rows(const double* blocks, double* rows, IndexRange slots) const {
  const ScalarType type = operators_.get_type();
  const std::int64_t order = operators_.get_layout().get_basis().get_order();
  const std::int64_t pair_count = slots.size() * get_pair_count();
  const Array components(*kernels_.algebra, pair_count * component_count_ * type.components());
  if (omits_blocks_)
    kernels_.algebra->zero(as_bytes(components.data()),
                           pair_count * component_count_ * type.bytes());
  run_on_blocks<ComponentsFromBlock>(components.data(), blocks, slots);
  kernels_.algebra->multiply({.type = type,
                              .rows = order,
                              .columns = pair_count,
                              .inner = component_count_,
                              .left = {inverse_fourier_matrix_.get(), order},
                              .right = {as_bytes(components.data()), component_count_},
                              .result = {as_bytes(rows), order}});
}

void BlockSpace::project(const double* source, double* target, int m, IndexRange slots) const {
  const Array rows(*kernels_.algebra, slots.size() * operators_.get_operator_size());
  convert_to_rows(source, rows.data(), slots);
  operators_.project(rows.data(), m, slots.size());
  convert_from_rows(rows.data(), target, slots);
}

void BlockSpace::combine(double* target, std::initializer_list<Combination::Term> terms,
                         IndexRange slots, std::int64_t shift) const {
  for (const Shape& shape : shapes_) {
    Combination combination{.target = target + shape.find_slot(slots.first),
                            .length = slots.size() * shape.get_slot_size()};
    for (const auto [weight, source] : terms) {
      combination.terms[combination.term_count++] = {weight,
                                                     source + shape.find_slot(slots.first + shift)};
    }
    kernels_.lambda1->run(combination);
  }
}

std::vector<double> BlockSpace::compute_traces(const double* left, const double* right,
                                               IndexRange slots) const {
  std::vector<double> traces(slots.size());
  for (const Shape& shape : shapes_) {
    const std::int64_t first = shape.find_slot(slots.first);
    const std::int64_t block_count = std::ssize(shape.blocks);
    const std::vector<double> products =
        compute_dot_products(kernels_, {left + first, right + first, shape.get_block_size(),
                                        shape.get_block_size(), slots.size() * block_count});
    for (const auto [index, product] : std::views::enumerate(products)) {
      traces[index / block_count] += shape.blocks[index % block_count].multiplicity * product;
    }
  }
  return traces;
}

template <class Visit>
std::vector<double> BlockSpace::diagonalize(const Shape& shape, double* blocks, IndexRange slots,
                                            bool compute_vectors, const Visit& visit) const {
  const std::int64_t block_count = std::ssize(shape.blocks);
  std::vector<double> values = kernels_.eigensolver->solve_dense(
      as_bytes(blocks + shape.find_slot(slots.first)), shape.dimension, slots.size() * block_count,
      shape.type.complex, compute_vectors);
  for (auto [index, value] : std::views::enumerate(values)) {
    const std::int64_t matrix = index / shape.dimension;
    visit(matrix / block_count, shape.blocks[matrix % block_count].multiplicity, value);
  }
  return values;
}

std::vector<SpectrumNorms> BlockSpace::compute_norms(double* blocks, IndexRange slots) const {
  std::vector<SpectrumNorms> norms(slots.size());
  for (const Shape& shape : shapes_) {
    diagonalize(shape, blocks, slots, false, [&](std::int64_t slot, double copies, double value) {
      norms[slot] = {norms[slot].trace_norm + copies * std::abs(value),
                     std::min(norms[slot].min, value), std::max(norms[slot].max, value)};
    });
  }
  return norms;
}

std::vector<double> BlockSpace::shrink_eigenvalues(double* source, double* target,
                                                   IndexRange slots) const {
  std::vector<double> trace_norms(slots.size());
  for (const Shape& shape : shapes_) {
    const std::vector<double> values = diagonalize(
        shape, source, slots, true, [&](std::int64_t slot, double copies, double& value) {
          value -= std::clamp(value, -1.0, 1.0);
          trace_norms[slot] += copies * std::abs(value);
        });
    const std::int64_t n = shape.dimension;
    const double* vectors = source + shape.find_slot(slots.first);
    const Array scaled(*kernels_.algebra, slots.size() * shape.get_slot_size());
    scale_segments(kernels_, scaled.data(), vectors, n * shape.type.components(), values);
    kernels_.algebra->multiply(
        {.type = shape.type,
         .rows = n,
         .columns = n,
         .inner = n,
         .batch = std::ssize(values) / n,
         .left = {as_bytes(scaled.data()), n, n * n},
         .right = {as_bytes(vectors), n, n * n},
         .right_form = Form::kAdjoint,
         .result = {as_bytes(target + shape.find_slot(slots.first)), n, n * n}});
  }
  return trace_norms;
}

}  // namespace ethmeasure::lambda1
