#include "analysis/lambda1/operator_space.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/hash.hpp"
#include "linalg/backend_array.hpp"

namespace ethmeasure::lambda1 {
namespace {

// The links from one orbit's part of a matrix of images to that orbit's part of `count` vectors.
std::vector<Link> make_image_links(const OrbitBasis& basis, std::int64_t count) {
  std::vector<Link> links;
  for (int g = 0; g < basis.get_order(); ++g) {
    for (std::int64_t vector = 0; vector < count; ++vector) {
      for (int h = 0; h < basis.get_order(); ++h) {
        const SignedIndex product = basis.multiply(h, g);
        links.emplace_back(vector * basis.get_column_count() + product.index, product.negative);
      }
    }
  }
  return links;
}

// Links each column to the first one that has the same product state.
std::vector<Link> make_copy_links(const OrbitBasis& basis) {
  std::vector<std::int64_t> first_columns(basis.get_space().size(), -1);
  std::vector<Link> links;
  for (std::int64_t column = 0; column < basis.get_column_count(); ++column) {
    const SignedIndex image = basis.get_image(column);
    if (first_columns[image.index] < 0) first_columns[image.index] = column;
    const std::int64_t first = first_columns[image.index];
    links.emplace_back(first, image.negative != basis.get_image(first).negative);
  }
  return links;
}

// Returns the factor from the element of a column's product state to that of the column.
double get_column_factor(const OrbitBasis& basis, std::int64_t column) {
  return (basis.get_image(column).negative ? -1 : 1) /
         std::sqrt(static_cast<double>(basis.get_stabilizer(column / basis.get_order()).size()));
}

}  // namespace

OperatorSpace::OperatorSpace(const OrbitBasis& basis, const Sector& sector,
                             const Eigenvectors& eigenvectors, int m_max, bool dense,
                             const KernelSet& kernels)
    : OperatorSpace(basis, sector, eigenvectors,
                    find_line_classes(basis.get_sector(), basis.get_operations(), m_max), dense,
                    kernels) {}

OperatorSpace::OperatorSpace(const OrbitBasis& basis, const Sector& sector,
                             const Eigenvectors& eigenvectors,
                             const std::vector<std::vector<Line>>& lines, bool dense,
                             const KernelSet& kernels)
    : basis_(basis),
      eigenvectors_(eigenvectors),
      kernels_(kernels),
      layout_(dense ? RowLayout(basis) : RowLayout(basis, lines)),
      projector_(layout_, lines, eigenvectors.complex, kernels),
      row_starts_(kernels.algebra->upload_copy(layout_.get_row_starts())),
      columns_(kernels.algebra->upload_copy(layout_.get_columns())),
      copy_links_(kernels.algebra->upload_copy(make_copy_links(basis))),
      image_links_(kernels.algebra->upload_copy(make_image_links(basis, 1))) {
  for (const auto [first, last] : std::views::pairwise(layout_.get_row_starts())) {
    max_row_length_ = std::max(max_row_length_, last - first);
  }
  std::vector<std::int32_t> indices(basis.get_column_count(), Sector::kOutside);
  std::vector<Amplitude> amplitudes(indices.size());
  for (std::int64_t column = 0; column < basis.get_column_count(); ++column) {
    const std::int64_t state = sector.get_product_space().find_index(
        basis.get_space().get_state(basis.get_image(column).index));
    if (state == ProductSpace::kAbsent) continue;
    const Complex amplitude = sector.get_amplitude(state) * get_column_factor(basis, column);
    indices[column] = sector.get_basis_index(state);
    amplitudes[column] = {amplitude.real(), amplitude.imag()};
  }
  sector_indices_ = kernels.algebra->upload_copy(indices);
  sector_amplitudes_ = kernels.algebra->upload_copy(amplitudes);
}

SparseRows OperatorSpace::get_sparse_rows() const {
  return {get_data<std::int64_t>(row_starts_), get_data<std::int32_t>(columns_),
          basis_.get_orbit_count()};
}

double OperatorSpace::compute_trace(const double* left, const double* right) const {
  return basis_.get_order() * compute_dot_product(kernels_, left, right, get_operator_size());
}

void OperatorSpace::add_projectors(double* rows, const double* matrix,
                                   const std::vector<double>& weights) const {
  Algebra& algebra = *kernels_.algebra;
  const std::int64_t width = std::ssize(weights);
  const std::int64_t order = basis_.get_order();
  const std::int64_t parts = get_type().components();
  const Array left(algebra, basis_.get_orbit_count() * width * parts);
  std::vector<Link> identity;
  identity.reserve(width);
  for (std::int64_t column = 0; column < width; ++column) identity.emplace_back(column, false);
  const BackendArray links(algebra, identity);
  const BackendArray factors(algebra, weights);
  kernels_.lambda1->run(Gather{.source = view_numbers(matrix),
                               .target = view_numbers(left.data()),
                               .links = links.data(),
                               .length = width,
                               .groups = basis_.get_orbit_count(),
                               .source_stride = order * width,
                               .target_stride = width,
                               .factors = factors.data()});
  if (!layout_.is_dense()) {
    dispatch(get_type(), [&]<class, bool kComplex>() {
      kernels_.lambda1->run(SampledProduct<kComplex>{get_sparse_rows(), max_row_length_, rows,
                                                     left.data(), matrix, width});
    });
    return;
  }
  for (const IndexRange orbits : basis_.get_charge_classes()) {
    algebra.multiply({.type = get_type(),
                      .rows = orbits.size() * order,
                      .columns = orbits.size(),
                      .inner = width,
                      .left = {as_bytes(matrix + orbits.first * order * width * parts), width},
                      .left_form = Form::kAdjoint,
                      .right = {as_bytes(left.data() + orbits.first * width * parts), width},
                      .result = {as_bytes(rows + layout_.get_row_starts()[orbits.first] * parts),
                                 orbits.size() * order},
                      .accumulate = true});
  }
}

void OperatorSpace::set_deviation(double* rows, std::int64_t state, IndexRange shell) const {
  kernels_.algebra->zero(as_bytes(rows), 8 * get_operator_size());
  const Array matrix(*kernels_.algebra, std::min(kMaxWidth, shell.size()) * get_vector_size());
  for (std::int64_t first = shell.first; first < shell.last; first += kMaxWidth) {
    const IndexRange states{first, std::min(first + kMaxWidth, shell.last)};
    kernels_.lambda1->run(Expansion{{eigenvectors_.get_vector(first), eigenvectors_.complex},
                                    eigenvectors_.length,
                                    get_data<std::int32_t>(sector_indices_),
                                    get_data<Amplitude>(sector_amplitudes_),
                                    view_numbers(matrix.data()),
                                    states.size(),
                                    basis_.get_column_count()});
    std::vector<double> weights(states.size(), -1 / static_cast<double>(shell.size()));
    if (states.contains(state)) weights[state - first] += 1;
    add_projectors(rows, matrix.data(), weights);
  }
}

Array OperatorSpace::make_images(const double* vectors, std::int64_t count) const {
  const std::int64_t order = basis_.get_order();
  Array images(*kernels_.algebra, count * order * get_vector_size());
  const Buffer links =
      count > 1 ? kernels_.algebra->upload_copy(make_image_links(basis_, count)) : Buffer();
  kernels_.lambda1->run(Gather{view_numbers(vectors), view_numbers(images.data()),
                               get_data<Link>(count > 1 ? links : image_links_),
                               count * order * order, basis_.get_orbit_count(), order,
                               count * order * order});
  return images;
}

void OperatorSpace::set_outer_products(double* rows, const double* vectors,
                                       std::span<const double> weights) const {
  kernels_.algebra->zero(as_bytes(rows), 8 * get_operator_size());
  const int order = basis_.get_order();
  for (const auto chunk :
       std::views::chunk(weights, std::max<std::int64_t>(kMaxWidth / order, 1))) {
    std::vector<double> column_weights;
    for (const double weight : chunk) {
      column_weights.insert(column_weights.end(), order, weight / order);
    }
    // Rounding errors, which Lanczos amplifies, would otherwise break the symmetry of the sum.
    const Array copies(*kernels_.algebra, std::ssize(chunk) * get_vector_size());
    const std::int64_t length = basis_.get_column_count();
    kernels_.lambda1->run(Gather{view_numbers(vectors), view_numbers(copies.data()),
                                 get_data<Link>(copy_links_), length, std::ssize(chunk), length,
                                 length});
    add_projectors(rows, make_images(copies.data(), std::ssize(chunk)).data(), column_weights);
    vectors += std::ssize(chunk) * get_vector_size();
  }
}

void OperatorSpace::multiply(const double* rows, const double* vector, double* result) const {
  const std::int64_t order = basis_.get_order();
  const std::int64_t parts = get_type().components();
  const Array images = make_images(vector, 1);
  if (!layout_.is_dense()) {
    dispatch(get_type(), [&]<class, bool kComplex>() {
      kernels_.lambda1->run(
          SparseProduct<kComplex>{get_sparse_rows(), rows, images.data(), result, order});
    });
    return;
  }
  for (const IndexRange orbits : basis_.get_charge_classes()) {
    kernels_.algebra->multiply(
        {.type = get_type(),
         .rows = order,
         .columns = orbits.size(),
         .inner = orbits.size() * order,
         .left = {as_bytes(images.data() + orbits.first * order * order * parts), order},
         .right = {as_bytes(rows + layout_.get_row_starts()[orbits.first] * parts),
                   orbits.size() * order},
         .result = {as_bytes(result + orbits.first * order * parts), order}});
  }
}

void OperatorSpace::draw_vector(double* vector, std::uint64_t seed) const {
  const int parts = get_type().components();
  std::vector<double> values(get_vector_size());
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    const std::uint64_t key =
        std::int64_t{basis_.get_image(index / parts).index} * parts + index % parts;
    values[index] = get_column_factor(basis_, index / parts) *
                    (2 * to_unit_interval(mix_bits(mix_bits(seed) ^ mix_bits(key))) - 1);
  }
  kernels_.algebra->upload(as_bytes(vector), values.data(), 8 * get_vector_size());
}

}  // namespace ethmeasure::lambda1
