#pragma once

#include <map>
#include <span>
#include <vector>

#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Collects the products of a CompiledOperator.
class ProductList {
 public:
  using Product = CompiledOperator::Product;
  using Shifts = std::vector<CompiledOperator::SiteShift>;

  explicit ProductList(HilbertSpace space) : space_(std::move(space)) {}

  void add_product(const OperatorProduct& product);
  // Takes a product whose factors have offsets from store_weights().
  void add_product(Shifts shifts, Product product);
  // Returns the offset of these weights, of which there is one for each digit.
  int store_weights(std::span<const double> weights);

  // Assigns the scale classes, and within each adds up the products that differ only in their
  // coefficients.
  CompiledOperator compile() &&;

 private:
  static constexpr int kUnitWeights = -1;

  struct Entry {
    Shifts shifts;
    Product product;
  };
  struct StoredAction {
    Complex coefficient;
    int shift;
    int weight_offset;  // or kUnitWeights
  };
  struct SiteActions {
    int site;
    const std::vector<StoredAction>* actions;
  };

  const std::vector<StoredAction>& get_actions(const std::vector<SiteOperator>& ops);
  void expand_actions(std::span<const SiteActions> sites, Entry& entry, Complex coefficient);
  void assign_scale_classes();

  HilbertSpace space_;
  std::vector<Entry> entries_;
  std::vector<double> weights_;
  std::map<std::vector<double>, int> weight_offsets_;
  std::map<std::vector<SiteOperator>, std::vector<StoredAction>> actions_;
};

// Returns the modulus of the product's largest matrix element.
double compute_product_size(const CompiledOperator::Product& product,
                            std::span<const double> weights, int local_dimension);

}  // namespace ethmeasure
