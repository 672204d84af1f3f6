#include "analysis/observables/observables.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/observables/pair_bins.hpp"
#include "analysis/statistics_kernels.hpp"
#include "linalg/backend_array.hpp"
#include "models/expanded_terms.hpp"
#include "operators/sector_matrix.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kMaxImages = 2048;  // in a batch: enough for a product at full speed
constexpr std::int64_t kMaxStates = 128;   // more would widen the band of pairs without gain

// In a momentum sector every unit cell gives the same block, so one represents them all.
void restrict_to_unit_cell(std::vector<Term>& terms, const SectorSpec& sector) {
  const Lattice& lattice = sector.hilbert_space.lattice;
  const int cell_size = get_unit_cell(sector);
  for (Term& term : terms) {
    if (std::ssize(get_term_sites(term, lattice)) < lattice.site_count) continue;
    term.every = 0;
    term.at = std::vector<int>(cell_size);
    std::ranges::iota(*term.at, 0);
  }
}

SparseMatrix build_matrix(const RunSpec& spec, const Observable& observable, const Sector& basis) {
  std::vector<Term> terms = expand_observable_terms(spec, observable);
  restrict_to_unit_cell(terms, basis.get_spec());
  return build_projected_matrix(compile_terms(spec, terms, SiteReduction::kAverage), basis);
}

std::int64_t get_batch_size(std::int64_t length, std::int64_t operator_count) {
  return std::clamp<std::int64_t>(std::min(length, kMaxImages) / operator_count, 1, kMaxStates);
}

// The observables' matrices, concatenated by columns, with values of the eigenvectors' type.
// Between real vectors a matrix's real and imaginary parts give those of its elements, so each is
// an operator.
struct OperatorStack {
  std::vector<std::size_t> observable;  // by operator
  std::vector<bool> imaginary;
  std::vector<std::int64_t> column_start{0};
  std::vector<std::int32_t> row;
  std::vector<double> value;

  void add(std::size_t index, const SparseMatrix& matrix, bool complex_vectors) {
    add_operator(index, matrix, false, complex_vectors);
    if (!complex_vectors && !has_real_elements(matrix)) add_operator(index, matrix, true, false);
  }

 private:
  void add_operator(std::size_t index, const SparseMatrix& matrix, bool imaginary_part,
                    bool complex) {
    observable.push_back(index);
    imaginary.push_back(imaginary_part);
    for (std::int64_t column = 1; column <= matrix.cols(); ++column) {
      column_start.push_back(std::ssize(row) + matrix.outerIndexPtr()[column]);
    }
    row.append_range(std::span(matrix.innerIndexPtr(), matrix.nonZeros()));
    for (const Complex entry : matrix.coeffs()) {
      value.push_back(imaginary_part ? entry.imag() : entry.real());
      if (complex) value.push_back(entry.imag());
    }
  }
};

struct Elements {
  std::vector<double> diagonal;  // eigenstates x operators, real parts
  std::vector<double> norms;     // operators x bins
};

Elements compute_elements(const OperatorStack& stack, const Eigensystem& system,
                          const PairBins* bins, const KernelSet& kernels,
                          const Progress& progress) {
  Algebra& algebra = *kernels.algebra;
  const Eigenvectors& vectors = system.vectors;
  const std::int64_t count = std::ssize(system.energies);
  const std::int64_t length = vectors.length;
  const std::int64_t operator_count = std::ssize(stack.observable);
  const std::int64_t batch = get_batch_size(length, operator_count);

  const BackendArray column_start(algebra, stack.column_start);
  const BackendArray row(algebra, stack.row);
  const BackendArray value(algebra, stack.value);
  const BackendArray edges(algebra, bins != nullptr ? bins->edges : decltype(bins->edges)());
  const BackendArray diagonal(algebra, std::vector<double>(count * operator_count));
  const BackendArray norms(algebra, std::vector<double>(operator_count * kFrequencyBins));
  const Buffer images =
      algebra.allocate(batch * operator_count * length * vectors.get_type().bytes());
  const Buffer band = algebra.allocate(batch * operator_count * count * vectors.get_type().bytes());
  const auto numbers = [&](std::byte* data) { return Numbers(data, vectors.complex); };

  for (std::int64_t first = 0; first < count; first += batch) {
    progress(static_cast<double>(first) / static_cast<double>(count));
    const std::int64_t states = std::min(batch, count - first);
    const Numbers kets = numbers(vectors.get_vector(first));
    kernels.statistics->run(SparseImages{column_start.data(), row.data(),
                                         numbers(value.get_bytes()), kets, numbers(images.get()),
                                         length, operator_count * length, states});
    kernels.statistics->add(
        RealOverlaps{kets, numbers(images.get()), length, states, operator_count},
        diagonal.data() + first * operator_count);
    const IndexRange bras =
        bins != nullptr ? bins->find_partners({first, first + states}) : IndexRange();
    if (bras.size() == 0) continue;
    algebra.multiply({.type = vectors.get_type(),
                      .rows = bras.size(),
                      .columns = states * operator_count,
                      .inner = length,
                      .left = {vectors.get_vector(bras.first), length},
                      .left_form = Form::kAdjoint,
                      .right = {images.get(), length},
                      .result = {band.get(), bras.size()}});
    kernels.statistics->add(
        BinnedNorms{numbers(band.get()), edges.data() + first * (kFrequencyBins + 1), bras.first,
                    bras.size(), states, operator_count, kFrequencyBins},
        norms.data());
  }
  return {diagonal.download(), norms.download()};
}

void set_diagonal(std::span<const double> values, const Shells& shells,
                  ObservableStatistics& observable) {
  std::vector<long double> sums{0};
  for (const double value : values) sums.push_back(sums.back() + value);
  observable.diagonal.assign(values.begin() + shells.measured.first,
                             values.begin() + shells.measured.last);
  for (const IndexRange shell : shells.members) {
    observable.microcanonical.push_back(
        static_cast<double>((sums[shell.last] - sums[shell.first]) / shell.size()));
  }
}

}  // namespace

std::vector<ObservableStatistics> compute_observables(const StageInput& input,
                                                      std::span<const Observable> observables,
                                                      const PairBins* bins) {
  const Eigensystem& system = input.system;
  OperatorStack stack;
  std::vector<ObservableStatistics> results;
  for (const Observable& observable : observables) {
    stack.add(results.size(), build_matrix(input.spec, observable, input.basis),
              system.vectors.complex);
    results.push_back({.offdiagonal_variance = std::vector<double>(kFrequencyBins)});
  }
  const Elements elements = compute_elements(stack, system, bins, input.kernels, input.progress);

  const std::size_t operator_count = stack.observable.size();
  for (std::size_t index = 0; index < operator_count; ++index) {
    ObservableStatistics& observable = results[stack.observable[index]];
    for (int bin = 0; bin < kFrequencyBins && bins != nullptr; ++bin) {
      const auto pairs = static_cast<double>(bins->pairs[bin]);
      observable.offdiagonal_variance[bin] +=
          pairs > 0 ? elements.norms[index * kFrequencyBins + bin] / pairs : kNoValue;
    }
    if (stack.imaginary[index]) continue;
    std::vector<double> diagonal(system.energies.size());
    for (std::size_t state = 0; state < diagonal.size(); ++state) {
      diagonal[state] = elements.diagonal[state * operator_count + index];
    }
    set_diagonal(diagonal, input.shells, observable);
  }
  return results;
}

StageCost estimate_observables_cost(const RunSpec& spec, const SectorChoice& choice) {
  constexpr double kFlopsPerGather = 12;
  constexpr double kPairsPerWindowWidth = 2.5;  // as a fraction of d^2, for a bell-shaped spectrum
  const std::int64_t operator_count = std::ssize(*spec.observables);
  const auto length = static_cast<double>(choice.matrix_dimension);
  const auto count = static_cast<double>(choice.dimension);
  const auto scalar_bytes = static_cast<double>(ScalarType{!choice.real}.bytes());
  double entries = 0;
  for (const Observable& observable : *spec.observables) {
    const double moves = static_cast<double>(observable.terms.size()) * spec.chain.sites;
    entries += length * std::min(length, moves);
  }
  const double table_bytes = entries * (4 + scalar_bytes) + count * 4 * (kFrequencyBins + 1) +
                             static_cast<double>(operator_count) * 8 * (length + count);
  const auto images =
      static_cast<double>(operator_count * get_batch_size(choice.matrix_dimension, operator_count));
  const double pairs =
      count * count * std::min(0.5, kPairsPerWindowWidth * spec.shells.window_width);
  return {
      .flops = (choice.real ? 1 : 4) * (2 * pairs * length * static_cast<double>(operator_count) +
                                        kFlopsPerGather * entries * count),
      .host_bytes = 2 * table_bytes,
      .backend_bytes = table_bytes + images * (length + count) * scalar_bytes};
}

}  // namespace ethmeasure
