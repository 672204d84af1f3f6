#include "analysis/stage.hpp"

#include "linalg/backend_array.hpp"

namespace ethmeasure {
namespace {

template <class Scalar>
Dataset download_rows(const Eigenvectors& vectors, IndexRange states, Algebra& algebra) {
  return {{states.size(), vectors.length},
          download_values<Scalar>(algebra, vectors.get_vector(states.first),
                                  states.size() * vectors.length)};
}

// Adds the datasets that expand a vector into product states.
void add_basis(const Sector& basis, Record& record) {
  const ProductSpace& space = basis.get_product_space();
  const int site_count = basis.get_hilbert_space().lattice.site_count;
  std::vector<std::uint8_t> digits;
  std::vector<std::int64_t> basis_index;
  std::vector<Complex> amplitude;
  for (auto cursor = space.get_cursor(0); cursor.index < space.size(); space.advance(cursor)) {
    if (basis.get_basis_index(cursor.index) == Sector::kOutside) continue;
    digits.insert(digits.end(), cursor.state.begin(), cursor.state.begin() + site_count);
    basis_index.push_back(basis.get_basis_index(cursor.index));
    amplitude.push_back(basis.get_amplitude(cursor.index));
  }
  record.datasets["basis/digits"] = {{std::ssize(amplitude), site_count}, std::move(digits)};
  record.datasets["basis/index"] = make_column(std::move(basis_index));
  record.datasets["basis/amplitude"] = make_column(std::move(amplitude));
}

class EigenvectorsStage final : public Stage {
 public:
  [[nodiscard]] std::vector<Setting> get_settings() const override {
    Setting setting =
        make_word_setting("save-vectors", {"none", "window", "all"}, "Also store eigenvectors",
                          [](auto& spec) -> auto& { return spec.save_vectors; });
    setting.only_selects_output = true;
    return {setting};
  }

  [[nodiscard]] std::vector<RunOutput> get_outputs() const override {
    return {{"vector_state",
             [](const RunSize& size) { return 8 * size.count_states(size.spec.save_vectors); }},
            {"vectors",
             [](const RunSize& size) {
               const auto bytes =
                   size.choice.matrix_dimension * ScalarType{!size.choice.real}.bytes();
               return size.count_states(size.spec.save_vectors) * static_cast<double>(bytes);
             }},
            {"basis/*", [](const RunSize& size) {
               return size.product_state_count * (size.spec.chain.sites + 24);
             }}};
  }

  [[nodiscard]] bool is_enabled(const RunSpec& spec) const override {
    return spec.save_vectors != StateSelection::kNone;
  }

  void compute(const StageInput& input, Record& record) const override {
    const IndexRange states = input.spec.save_vectors == StateSelection::kAll
                                  ? IndexRange{0, std::ssize(input.system.energies)}
                                  : input.shells.window.states;
    const Eigenvectors& vectors = input.system.vectors;
    Algebra& algebra = *input.kernels.algebra;
    record.datasets["vector_state"] = make_index_column(states);
    record.datasets["vectors"] = vectors.complex ? download_rows<Complex>(vectors, states, algebra)
                                                 : download_rows<double>(vectors, states, algebra);
    add_basis(input.basis, record);
  }
};

}  // namespace

std::unique_ptr<const Stage> make_eigenvectors_stage() {
  return std::make_unique<EigenvectorsStage>();
}

}  // namespace ethmeasure
