#include "analysis/lambda1/witness_terms.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/parallel.hpp"
#include "linalg/backend_array.hpp"
#include "operators/site_action.hpp"

namespace ethmeasure::lambda1 {
namespace {

using enum SiteOperator;

// An operator's rows on the host.
class HostOperator {
 public:
  HostOperator(const OperatorSpace& operators, const double* rows, std::vector<double>& buffer)
      : layout_(operators.get_layout()) {
    buffer.resize(operators.get_operator_size());
    operators.get_kernels().algebra->download(buffer.data(), as_bytes(rows),
                                              8 * std::ssize(buffer));
    numbers_ = {buffer.data(), operators.get_type().complex};
  }

  [[nodiscard]] const OrbitBasis& get_basis() const { return layout_.get_basis(); }

  [[nodiscard]] Complex get_element(std::int64_t bra, std::int64_t ket) const {
    const OrbitBasis::Element element = get_basis().find_element(bra, ket);
    const std::int64_t position = layout_.find_position(element);
    if (position < 0) return 0;
    const double factor = (element.negative ? -1 : 1) * std::sqrt(element.weight);
    return factor * Complex(numbers_[position].re, numbers_[position].im);
  }

 private:
  const RowLayout& layout_;
  Numbers numbers_;
};

// The orthonormal products of spin operators, and the coefficients of an operator in them.
class SpinExpansion {
 public:
  SpinExpansion(const HostOperator& source, int m)
      : source_(source), space_(source.get_basis().get_sector().hilbert_space), m_(m) {
    for (int shift = 0; shift < radix_; ++shift) {
      Eigen::MatrixXcd elements = Eigen::MatrixXcd::Zero(radix_, radix_);
      for (int ket = 0; ket < radix_; ++ket) {
        std::vector<SiteOperator> ops = get_site_operators((ket + shift) % radix_, ket);
        std::ranges::reverse(ops);
        const SiteAction action = expand_site_operators(ops, space_.local_space).front();
        for (int digit = 0; digit < radix_; ++digit) {
          elements(digit, ket) = action.coefficient * action.weight[digit];
        }
      }
      // Gram-Schmidt, twice, since the powers of Sz are nearly parallel at high spin.
      Eigen::MatrixXcd& expansion =
          expansions_.emplace_back(Eigen::MatrixXcd::Identity(radix_, radix_));
      const Eigen::VectorXd norms = elements.colwise().norm();
      for (int ket = 0; ket < radix_; ++ket) {
        for (int step = 0; step < 2 * ket; ++step) {
          const Complex overlap = elements.col(step % ket).dot(elements.col(ket)) / (1.0 * radix_);
          elements.col(ket) -= overlap * elements.col(step % ket);
          expansion.col(ket) -= overlap * expansion.col(step % ket);
        }
        const double factor = std::sqrt(radix_) / elements.col(ket).norm();
        elements.col(ket) *= factor;
        expansion.col(ket) *= factor;
        for (int lower = 0; lower < ket; ++lower) {  // those that vanish by parity
          if (std::abs(expansion(lower, ket)) * norms[lower] < 1e-13) expansion(lower, ket) = 0;
        }
      }
      inverses_.emplace_back(elements.adjoint() / radix_);
    }
  }

  // Returns an orthonormal product as a sum of the products that make_term() takes, without the
  // identity.
  [[nodiscard]] std::vector<ScaledProduct> expand_product(const Line& product) const {
    std::vector<ScaledProduct> sum = {{product, 1}};
    for (int site = 0; site < space_.lattice.site_count; ++site) {
      const int shift = (product.bra[site] - product.ket[site] + radix_) % radix_;
      for (ScaledProduct part : std::exchange(sum, {})) {
        for (int ket = 0; ket <= product.ket[site]; ++ket) {
          const Complex factor = expansions_[shift](ket, product.ket[site]);
          part.product.ket[site] = static_cast<std::uint8_t>(ket);
          part.product.bra[site] = static_cast<std::uint8_t>((ket + shift) % radix_);
          if (factor != 0.0) sum.push_back({part.product, part.coefficient * factor});
        }
      }
    }
    std::erase_if(sum, [](const ScaledProduct& part) { return part.product == Line{}; });
    return sum;
  }

  // Returns the sum of the weights of all products with this mask.
  double collect_products(const MaskClass& masks, TermCollector& collector) const {
    ProductState shifts{};
    const auto extend = [&](this const auto& self, std::uint64_t sites) -> double {
      if (sites == 0) return collect_shifted_products(masks, shifts, collector);
      double weight = 0;
      for (int shift = 1; shift < radix_; ++shift) {
        shifts[std::countr_zero(sites)] = static_cast<std::uint8_t>(shift);
        weight += self(sites & (sites - 1));
      }
      return weight;
    };
    return extend(masks.mask);
  }

  [[nodiscard]] Term make_term(const Line& product) const {
    Term term;
    for (int site = 0; site < space_.lattice.site_count; ++site) {
      for (const SiteOperator op : get_site_operators(product.bra[site], product.ket[site])) {
        term.ops.push_back({op, site});
      }
    }
    return term;
  }

 private:
  // Returns the one-site product with this label, from left to right.
  [[nodiscard]] std::vector<SiteOperator> get_site_operators(int bra, int ket) const {
    if (radix_ == 2 && bra + ket > 0) return {bra == ket ? kZ : bra > ket ? kX : kY};
    std::vector<SiteOperator> ops(std::max(bra - ket, 0), kSp);
    ops.insert(ops.end(), std::min(bra, ket), kSz);
    ops.insert(ops.end(), std::max(ket - bra, 0), kSm);
    return ops;
  }

  // Returns the coefficients of the products that add `shifts` to the digits, modulo the radix.
  [[nodiscard]] std::vector<Complex> compute_coefficients(const ProductState& shifts) const {
    const std::int64_t dimension = source_.get_basis().get_space().size();
    std::vector<std::int64_t> bras = {0};
    bras.reserve(dimension);
    for (int site = 0; std::ssize(bras) < dimension; ++site) {
      const std::int64_t stride = std::ssize(bras);
      bras.resize(stride * radix_);
      for (int digit = radix_ - 1; digit >= 0; --digit) {
        const std::int64_t offset = (digit + shifts[site]) % radix_ * stride;
        for (std::int64_t low = 0; low < stride; ++low)
          bras[digit * stride + low] = bras[low] + offset;
      }
    }
    std::vector<Complex> values(dimension);
    for (std::int64_t ket = 0; ket < dimension; ++ket) {
      const std::int64_t bra = bras[ket];
      values[ket] =
          bra < ket && radix_ == 2 ? std::conj(values[bra]) : source_.get_element(bra, ket);
    }
    radix_ == 2 ? transform_to_paulis(shifts, values) : transform_sites(shifts, values);
    return values;
  }

  // Each pass transforms the lowest digit, and makes it the highest.
  void transform_sites(const ProductState& shifts, std::vector<Complex>& values) const {
    using Matrix = Eigen::Map<Eigen::MatrixXcd>;
    std::vector<Complex> results(values.size());
    const std::int64_t other_count = std::ssize(values) / radix_;
    for (int site = 0; site < space_.lattice.site_count; ++site) {
      Matrix(results.data(), other_count, radix_) =
          inverses_[shifts[site]]
              .lazyProduct(Matrix(values.data(), radix_, other_count))
              .transpose();
      std::swap(values, results);
    }
  }

  // The same for spins 1/2, several times faster: a Walsh-Hadamard transform, and then phases.
  void transform_to_paulis(const ProductState& shifts, std::vector<Complex>& values) const {
    Eigen::ArrayXcd factors = Eigen::ArrayXcd::Ones(std::ssize(values));
    for (int site = 0; site < space_.lattice.site_count; ++site) {
      const std::int64_t stride = std::int64_t{1} << site;
      for (std::int64_t high = 0; high < std::ssize(values); high += 2 * stride) {
        for (std::int64_t index = high; index < high + stride; ++index) {
          const Complex low = values[index];
          values[index] += values[index + stride];
          values[index + stride] = low - values[index + stride];
        }
      }
      factors.segment(stride, stride) = factors.head(stride) * inverses_[shifts[site]](1, 0);
      factors.head(stride) *= inverses_[shifts[site]](0, 0);
    }
    Eigen::Map<Eigen::ArrayXcd>(values.data(), std::ssize(values)) *= factors;
  }

  double collect_shifted_products(const MaskClass& masks, const ProductState& shifts,
                                  TermCollector& collector) const {
    const std::vector<Complex> coefficients = compute_coefficients(shifts);
    Line product;
    const auto extend = [&](this const auto& self, int sites, std::int64_t index,
                            int bodies) -> double {
      if (bodies > m_) return 0;
      if (sites == 0) {
        const double weight = bodies > 0 ? std::norm(coefficients[index]) : 0;
        if (collector.exceeds_min_weight(weight))
          collector.add(masks, product, coefficients[index]);
        return weight;
      }
      const int site = sites - 1;
      double weight = 0;
      for (int ket = 0; ket < radix_; ++ket) {
        product.ket[site] = static_cast<std::uint8_t>(ket);
        product.bra[site] = static_cast<std::uint8_t>((ket + shifts[site]) % radix_);
        weight += self(site, index * radix_ + ket, bodies + (shifts[site] == 0 && ket > 0 ? 1 : 0));
      }
      return weight;
    };
    return extend(space_.lattice.site_count, 0, std::popcount(masks.mask));
  }

  const HostOperator& source_;
  const HilbertSpace& space_;
  int m_;
  int radix_ = space_.local_space.get_dimension();
  // Both are by shift, and index by the ket's digit: from a site's elements to its coefficients in
  // orthonormal operators, and from those to its coefficients in powers of Sp, Sz and Sm.
  std::vector<Eigen::MatrixXcd> inverses_;
  std::vector<Eigen::MatrixXcd> expansions_;
};

// The products of m creators and m annihilators, and the coefficients of an operator in them.
class ParticleExpansion {
 public:
  ParticleExpansion(const HostOperator& source, int m)
      : source_(source), space_(source.get_basis().get_sector().hilbert_space), m_(m) {
    for (int body_count = 0; body_count <= m; ++body_count) {
      ComplementSpace complement(space_, body_count);
      Group& group =
          groups_.emplace_back(make_line_filter(space_, body_count, m), complement.list_states());
      complement.particle_count = m - body_count;
      group.spectators = complement.list_states();
    }
  }

  // Returns the sum of the weights of all products with this mask.
  double collect_products(const MaskClass& masks, TermCollector& collector) const {
    double total_weight = 0;
    for_each_line(source_.get_basis().get_sector(), masks.mask, m_,
                  [&](const Line& line, int bodies) {
                    const Group& group = groups_[bodies];
                    for (const auto [spectators, coefficient] :
                         std::views::zip(group.spectators, compute_coefficients(line, group))) {
                      const double weight = std::norm(coefficient);
                      total_weight += weight;
                      if (!collector.exceeds_min_weight(weight)) continue;
                      Line product = line;
                      for (const auto [site, count] :
                           std::views::enumerate(embed_complement(space_, line, spectators))) {
                        product.bra[site] += count;
                        product.ket[site] += count;
                      }
                      collector.add(masks, product, coefficient);
                    }
                  });
    return total_weight;
  }

  [[nodiscard]] static std::vector<ScaledProduct> expand_product(const Line& product) {
    return {{product, 1}};
  }

  [[nodiscard]] Term make_term(const Line& product) const {
    const bool bosons = space_.has_bosons();
    Term term;
    std::vector<Factor> annihilators;
    std::vector<Factor> densities;
    for (int site = 0; site < space_.lattice.site_count; ++site) {
      const int bra = product.bra[site];
      const int ket = product.ket[site];
      if (bra == 1 && ket == 1 && counts_holes(space_)) {
        densities.append_range(std::array<Factor, 2>{{{kC, site}, {kCdag, site}}});
      } else if (bra == 1 && ket == 1) {
        densities.push_back({kN, site});
      } else {
        term.ops.insert(term.ops.end(), bra, {bosons ? kBdag : kCdag, site});
        annihilators.insert(annihilators.begin(), ket, {bosons ? kB : kC, site});
        for (int count = 2; count <= bra; ++count) term.coeff /= std::sqrt(count);
        for (int count = 2; count <= ket; ++count) term.coeff /= std::sqrt(count);
      }
    }
    term.ops.append_range(annihilators);
    term.ops.append_range(densities);
    return term;
  }

 private:
  // For the lines of one number of bodies.
  struct Group {
    LineFilter filter;
    std::vector<ProductState> complements;
    std::vector<ProductState>
        spectators;  // the particles that a product counts without moving them
  };

  [[nodiscard]] std::vector<Complex> compute_coefficients(const Line& line,
                                                          const Group& group) const {
    std::vector<Complex> values;
    for (const ProductState& complement : group.complements) {
      const LineElement element =
          find_line_element(source_.get_basis().get_space(), line, complement);
      values.push_back((element.negative ? -1.0 : 1.0) *
                       source_.get_element(element.bra, element.ket));
    }
    if (group.filter.steps.empty()) return values;
    std::vector<Complex> scratch(group.filter.scratch_rows);
    const std::vector<std::uint8_t> moved_counts = tabulate_moved_counts(space_, {&line, 1}, 2);
    const auto steps = std::span(group.filter.steps).first(group.filter.coefficient_step_count);
    for (const FilterStep& step : steps) {
      const FilterProduct product =
          step.make_product(reinterpret_cast<double*>(values.data()),
                            reinterpret_cast<double*>(scratch.data()), 2, moved_counts.data());
      for (std::int64_t row = 0; row < product.get_group_count(); ++row) product.run<2>(0, row);
    }
    return {std::from_range,
            std::span(scratch).subspan(steps.back().target, group.spectators.size())};
  }

  const HostOperator& source_;
  const HilbertSpace& space_;
  int m_;
  std::vector<Group> groups_;
};

template <class Expansion>
WitnessTerms collect_terms(const HostOperator& source, int m) {
  const SectorSpec& sector = source.get_basis().get_sector();
  const HilbertSpace& space = sector.hilbert_space;
  const Expansion expansion(source, m);
  TermCollector collector(space, get_unit_cell(sector),
                          space.has_spins() && space.local_space.get_dimension() == 2);
  const std::vector<MaskClass> classes = find_mask_classes(space, collector.get_translations(), m);
  std::vector<double> weights(classes.size());
  for_each_block(std::ssize(classes), 1, [&](std::int64_t index, std::int64_t) {
    weights[index] = expansion.collect_products(classes[index], collector) *
                     static_cast<double>(collector.get_translations().size()) /
                     static_cast<double>(classes[index].stabilizer.size());
  });
  return collector.make_terms(
      std::ranges::fold_left(weights, 0.0, std::plus()),
      [&](const Line& product) { return expansion.expand_product(product); },
      [&](const Line& product) { return expansion.make_term(product); });
}

}  // namespace

WitnessTerms expand_in_terms(const OperatorSpace& operators, const double* rows, int m,
                             std::vector<double>& buffer) {
  const HostOperator source(operators, rows, buffer);
  return source.get_basis().get_sector().hilbert_space.has_spins()
             ? collect_terms<SpinExpansion>(source, m)
             : collect_terms<ParticleExpansion>(source, m);
}

}  // namespace ethmeasure::lambda1
