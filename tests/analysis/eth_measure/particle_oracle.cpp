#include "analysis/eth_measure/particle_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace ethmeasure::test {
namespace {

using Vector = std::vector<double>;

// Applies a creator (step 1) or an annihilator (step -1) for each particle of `particles`.
double apply_ladder_operators(const HilbertSpace& hilbert_space, const ProductState& particles,
                              int step, ProductState& state) {
  double factor = 1;
  for (int site = 0; site < hilbert_space.lattice.site_count; ++site) {
    for (int repeat = 0; repeat < particles[site]; ++repeat) {
      const int after = state[site] + step;
      if (after < 0 || after >= hilbert_space.local_space.get_dimension()) return 0;
      factor *= std::sqrt(std::max<int>(after, state[site]));
      const int before = std::accumulate(state.begin(), state.begin() + site, 0);
      if (hilbert_space.has_fermions() && before % 2 != 0) factor = -factor;
      state[site] = static_cast<std::uint8_t>(after);
    }
  }
  return factor;
}

// The first vector may be the shorter one.
double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The monomials that change the occupations alike. Different families are orthogonal.
struct Family {
  using Element = std::pair<std::int64_t, std::int64_t>;  // (source, target)
  std::vector<Element> elements;                          // where any of them is non-zero
  std::vector<Vector> orthonormal;                        // by element

  void set(Vector& monomial, Element element, double value) {
    const auto index = std::ranges::find(elements, element) - elements.begin();
    if (index == std::ssize(elements)) elements.push_back(element);
    monomial.resize(elements.size());
    monomial[index] = value;
  }

  void add(Vector monomial) {
    if (monomial.empty()) return;
    const double size = dot(monomial, monomial);
    for (int pass = 0; pass < 2; ++pass) {
      for (const Vector& other : orthonormal) {
        const double overlap = dot(other, monomial);
        for (std::size_t index = 0; index < other.size(); ++index)
          monomial[index] -= overlap * other[index];
      }
    }
    const double residual = dot(monomial, monomial);
    if (residual <= 1e-20 * size) return;
    for (double& value : monomial) value /= std::sqrt(residual);
    orthonormal.push_back(std::move(monomial));
  }
};

std::vector<ProductState> list_states(const HilbertSpace& hilbert_space, int particles) {
  const ProductSpace space(hilbert_space, {particles});
  std::vector<ProductState> states;
  states.reserve(space.size());
  for (std::int64_t index = 0; index < space.size(); ++index)
    states.push_back(space.get_state(index));
  return states;
}

std::map<ProductState, Family> build_monomial_families(const ProductSpace& space, int m) {
  const HilbertSpace& hilbert_space = space.get_hilbert_space();
  const std::vector<ProductState> states =
      list_states(hilbert_space, hilbert_space.get_particle_count());
  const std::vector<ProductState> m_body_states = list_states(hilbert_space, m);
  std::map<ProductState, Family> families;
  for (const ProductState& removed : m_body_states) {
    std::vector<std::tuple<std::int64_t, ProductState, double>> images;
    for (std::int64_t source = 0; source < space.size(); ++source) {
      ProductState state = states[source];
      const double factor = apply_ladder_operators(hilbert_space, removed, -1, state);
      if (factor != 0) images.emplace_back(source, state, factor);
    }
    for (const ProductState& added : m_body_states) {
      ProductState change{};
      for (int site = 0; site < hilbert_space.lattice.site_count; ++site)
        change[site] = added[site] - removed[site];
      Family& family = families[change];
      Vector monomial;
      for (auto [source, state, factor] : images) {
        factor *= apply_ladder_operators(hilbert_space, added, 1, state);
        if (factor != 0) family.set(monomial, {source, space.find_index(state)}, factor);
      }
      family.add(std::move(monomial));
    }
  }
  return families;
}

}  // namespace

std::vector<double> project_onto_monomials(const Sector& basis, const std::vector<Complex>& vectors,
                                           const Shells& shells) {
  const std::int64_t d = basis.get_dimension();
  std::vector<Complex> psi;  // product states x levels
  psi.reserve(basis.get_product_space().size() * d);
  for (std::int64_t index = 0; index < basis.get_product_space().size() * d; ++index) {
    psi.push_back(basis.get_amplitude(index / d) *
                  vectors[index % d * d + std::max(basis.get_basis_index(index / d), 0)]);
  }
  const int m_max = basis.get_hilbert_space().get_max_bodies();
  std::vector<double> w(shells.measured.size() * m_max);
  for (int m = 1; m <= m_max; ++m) {
    for (const auto& [change, family] : build_monomial_families(basis.get_product_space(), m)) {
      for (const Vector& monomial : family.orthonormal) {
        std::vector<Complex> expectation(d);
        for (std::size_t index = 0; index < monomial.size(); ++index) {
          const auto [source, target] = family.elements[index];
          for (std::int64_t level = 0; level < d; ++level) {
            expectation[level] +=
                conj(psi[target * d + level]) * monomial[index] * psi[source * d + level];
          }
        }
        for (std::int64_t row = 0; row < shells.measured.size(); ++row) {
          const auto [first, last] = shells.members[row];
          const Complex sum =
              std::accumulate(expectation.begin() + first, expectation.begin() + last, Complex{});
          const double square = std::norm(expectation[shells.measured.first + row] -
                                          sum / static_cast<double>(last - first));
          w[row * m_max + m - 1] += square;  // the span contains that of m - 1
          if (m < m_max) w[row * m_max + m] -= square;
        }
      }
    }
  }
  return w;
}

}  // namespace ethmeasure::test
