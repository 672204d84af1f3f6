#include "models/random_models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"
#include "models/random_stream.hpp"

namespace ethmeasure {
namespace {

constexpr int kMaxRandomTwiceSpin = 7;
constexpr int kMaxMonomials = 100;  // of creators; the model has the square of this many terms

// Multiplies the term by |a><b| on a site, written with ladder operators: from b to an extreme
// digit, across to the other extreme (which annihilates every other state), and from there to a.
void append_matrix_unit(Term& term, int max_digit, int a, int b, int offset) {
  const std::array<int, 4> path = {a, a < b ? 0 : max_digit, a < b ? max_digit : 0, b};
  double weight_sq = 1;
  for (std::size_t leg = 0; leg + 1 < path.size(); ++leg) {
    const SiteOperator step = path[leg] > path[leg + 1] ? SiteOperator::kSp : SiteOperator::kSm;
    const auto [low, high] = std::minmax(path[leg], path[leg + 1]);
    for (int digit = low; digit < high; ++digit) {
      term.ops.push_back({step, offset});
      weight_sq *= (max_digit - digit) * (digit + 1);
    }
  }
  term.coeff /= std::sqrt(weight_sq);
}

// Calls add(row, column, value) for the lower triangle of (G + G^dagger) / 2.
template <class Add>
void draw_hermitian(RandomStream random, int size, Add add) {
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < row; ++column) {
      const Complex lower = random.draw_complex_normal();
      add(row, column, (lower + std::conj(random.draw_complex_normal())) / 2.0);
    }
    add(row, row, Complex(random.draw_normal()));
  }
}

int get_integer_coupling(const RunSpec& spec, const std::string& name, int max) {
  const double value = spec.params.at(name);
  if (value != std::floor(value) || value < 1 || value > max) {
    throw InputError(
        fmt::format("{} = {} is out of range: use a whole number from 1 to {}", name, value, max),
        name);
  }
  return static_cast<int>(value);
}

// The ascending lists of `body` offsets below `range`; only bosons may repeat one.
std::vector<std::vector<int>> list_offsets(int range, int body, bool bosons) {
  std::vector<std::vector<int>> lists = {{}};
  for (int length = 0; length < body; ++length) {
    std::vector<std::vector<int>> extended;
    const int end = bosons ? range : range - (body - length - 1);
    for (const std::vector<int>& list : lists) {
      for (int next = list.empty() ? 0 : list.back() + (bosons ? 0 : 1); next < end; ++next) {
        extended.push_back(list);
        extended.back().push_back(next);
      }
    }
    lists = std::move(extended);
  }
  return lists;
}

}  // namespace

std::vector<Term> make_random_spin_terms(const RunSpec& spec) {
  if (spec.chain.twice_spin > kMaxRandomTwiceSpin) {
    throw InputError(fmt::format("random-spin takes spins up to {}", kMaxRandomTwiceSpin / 2.0),
                     "spin");
  }
  const int radix = spec.chain.twice_spin + 1;
  std::vector<Term> terms;
  draw_hermitian({spec, "random-spin"}, radix * radix, [&](int row, int column, Complex value) {
    Term term{.coeff = value, .hc = row != column};
    append_matrix_unit(term, radix - 1, row % radix, column % radix, 0);
    append_matrix_unit(term, radix - 1, row / radix, column / radix, 1);
    terms.push_back(std::move(term));
  });
  return terms;
}

std::vector<Term> make_random_particle_terms(const RunSpec& spec) {
  const ChainSpec& chain = spec.chain;
  const bool bosons = chain.particles == Particles::kBoson;
  const int range = get_integer_coupling(spec, "range", chain.sites);
  const int body = get_integer_coupling(spec, "body", bosons ? kMaxSites : range);
  if (const double count = binomial(bosons ? range + body - 1 : range, body);
      count > kMaxMonomials) {
    throw InputError(fmt::format("range = {} and body = {} give {} monomials, above the limit of "
                                 "{}: lower one of them",
                                 range, body, count * count, kMaxMonomials * kMaxMonomials),
                     "range");
  }
  std::optional<std::vector<int>> at;
  if (chain.boundary == Boundary::kOpen) {  // h is dropped as a whole where it does not fit
    at.emplace(chain.sites - range + 1);
    std::ranges::iota(*at, 0);
  }
  const std::vector<std::vector<int>> lists = list_offsets(range, body, bosons);
  const SiteOperator create = bosons ? SiteOperator::kBdag : SiteOperator::kCdag;
  const SiteOperator destroy = bosons ? SiteOperator::kB : SiteOperator::kC;
  std::vector<Term> terms;
  const auto add = [&](int row, int column, Complex value) {
    Term term{.coeff = value, .hc = row != column, .at = at};
    for (const int offset : lists[row]) term.ops.push_back({create, offset});
    for (int i = body - 1; i >= 0; --i) term.ops.push_back({destroy, lists[column][i]});
    terms.push_back(term);
    for (Factor& factor : term.ops) factor.offset = range - 1 - factor.offset;
    terms.push_back(std::move(term));
  };
  draw_hermitian({spec, "random-particles"}, static_cast<int>(lists.size()), add);
  return terms;
}

}  // namespace ethmeasure
