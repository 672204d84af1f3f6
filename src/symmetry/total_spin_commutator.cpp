// Evaluates <r|[O, S^2]|p> between two generic product states. S^2 is the sum over the axes a of
// the second derivative of exp(t S_a), which is a product over sites, as is each term of O. So
// every term contributes a product of one-site series in t, truncated at second order.
#include <Eigen/Core>
#include <array>
#include <cmath>
#include <numbers>

#include "core/hash.hpp"
#include "symmetry/total_spin.hpp"

namespace ethmeasure {
namespace {

constexpr double kTolerance = 1e-13;  // relative to the contributions that must cancel

using Series = std::array<Complex, 3>;  // the coefficients of 1, t and t^2
using VectorSeries = std::array<Eigen::VectorXcd, 3>;

Series multiply_series(const Series& a, const Series& b) {
  return {a[0] * b[0], a[0] * b[1] + a[1] * b[0], a[0] * b[2] + a[1] * b[1] + a[2] * b[0]};
}

Series invert_series(const Series& a) {
  const Complex first = a[1] / a[0];
  return {1.0 / a[0], -first / a[0], (first * first - a[2] / a[0]) / a[0]};
}

std::array<Eigen::MatrixXcd, 3> make_spin_matrices(int twice_spin) {
  Eigen::MatrixXcd raising = Eigen::MatrixXcd::Zero(twice_spin + 1, twice_spin + 1);
  for (int digit = 0; digit < twice_spin; ++digit) {
    raising(digit + 1, digit) = std::sqrt((twice_spin - digit) * (digit + 1));
  }
  const Eigen::MatrixXcd lowering = raising.transpose();
  return {(raising + lowering) / 2, (raising - lowering) / Complex(0, 2),
          (raising.lazyProduct(lowering) - lowering.lazyProduct(raising)) / 2};
}

// One site's states, rotated about one axis.
struct SiteStates {
  VectorSeries bra;  // <r| exp(t S_a), without conjugation
  VectorSeries ket;  // exp(t S_a) |p>
  Series inverse_overlap;
};

// The amplitudes are phases whose overlap is of typical size. That keeps each one-site ratio near
// 1 in modulus, so that products of many factors stay visible.
SiteStates draw_site_states(const Eigen::MatrixXcd& spin, std::uint64_t seed) {
  const auto draw_vector = [&] {
    Eigen::VectorXcd vector(spin.rows());
    for (Complex& amplitude : vector) {
      seed = mix_bits(seed);
      amplitude = std::polar(1.0, 2 * std::numbers::pi * to_unit_interval(seed));
    }
    return vector;
  };
  SiteStates states;
  Series overlap;
  do {
    states.bra[0] = draw_vector();
    states.ket[0] = draw_vector();
    overlap[0] = states.bra[0].cwiseProduct(states.ket[0]).sum();
  } while (std::abs(std::abs(overlap[0]) / std::sqrt(spin.rows()) - 1) > 0.27);
  for (int order = 1; order <= 2; ++order) {
    states.bra[order] = spin.transpose().lazyProduct(states.bra[order - 1]) / order;
    states.ket[order] = spin.lazyProduct(states.ket[order - 1]) / order;
    overlap[order] = states.bra[0].cwiseProduct(states.ket[order]).sum();
  }
  states.inverse_overlap = invert_series(overlap);
  return states;
}

// A product's matrix element over the overlap of the states, with the rotation on either side.
struct OrderedSeries {
  Series rotated_first{1};
  Series rotated_last{1};

  // Includes a one-site operator. Empty `weights` are all 1.
  void multiply_site(const SiteStates& states, int shift, std::span<const double> weights) {
    const auto dimension = static_cast<int>(states.ket[0].size());
    Series first{};
    Series last{};
    for (int digit = 0; digit < dimension; ++digit) {
      const int target = (digit + shift) % dimension;
      const double weight = weights.empty() ? 1 : weights[digit];
      for (int order = 0; order <= 2; ++order) {
        first[order] += weight * states.bra[0][target] * states.ket[order][digit];
        last[order] += weight * states.bra[order][target] * states.ket[0][digit];
      }
    }
    rotated_first = multiply_series(rotated_first, multiply_series(first, states.inverse_overlap));
    rotated_last = multiply_series(rotated_last, multiply_series(last, states.inverse_overlap));
  }
};

OrderedSeries evaluate_product(const CompiledOperator& op, const CompiledOperator::Move& move,
                               const CompiledOperator::Product& product,
                               const std::vector<SiteStates>& sites) {
  OrderedSeries series;
  std::array<int, kMaxSites> shifts{};
  for (const auto [site, shift] : move.shifts) shifts[site] = shift;
  for (const CompiledOperator::SiteWeights& factor : product.factors) {
    series.multiply_site(sites[factor.site], std::exchange(shifts[factor.site], 0),
                         op.get_weights(factor));
  }
  for (const auto [site, shift] : move.shifts) {
    if (shifts[site] != 0) series.multiply_site(sites[site], shift, {});
  }
  return series;
}

}  // namespace

bool commutes_with_total_spin(const CompiledOperator& op) {
  const HilbertSpace& space = op.get_hilbert_space();
  Complex commutator = 0;
  double magnitude = 0;
  for (const Eigen::MatrixXcd& spin : make_spin_matrices(space.local_space.get_max_digit())) {
    std::vector<SiteStates> sites;
    Complex overlap_slope = 0;  // of the whole overlap, relative to its value at t = 0
    for (int site = 0; site < space.lattice.site_count; ++site) {
      const Series& inverse = sites.emplace_back(draw_site_states(spin, site)).inverse_overlap;
      overlap_slope -= inverse[1] / inverse[0];
    }
    for (const CompiledOperator::Move& move : op.get_moves()) {
      for (const CompiledOperator::Product& product : move.products) {
        const auto [first, last] = evaluate_product(op, move, product, sites);
        const Complex left = product.coefficient * (first[2] + overlap_slope * first[1]);
        const Complex right = product.coefficient * (last[2] + overlap_slope * last[1]);
        commutator += left - right;
        magnitude = std::hypot(magnitude, get_magnitude(left) + get_magnitude(right));
      }
    }
  }
  return get_magnitude(commutator) <= kTolerance * magnitude;
}

}  // namespace ethmeasure
