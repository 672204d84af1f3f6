// Prints the bound Lambda_2(m) of an Ising ring, for every m.
#include <ethmeasure/job/compute_run.hpp>
#include <iostream>

int main() {
  ethmeasure::RunSpec spec;
  spec.model = "ising";
  spec.chain.sites = 10;
  spec.params["Bx"] = 0.5;

  const ethmeasure::Record run = ethmeasure::compute_run(spec);
  std::cout.precision(12);
  for (const double bound : std::get<std::vector<double>>(run.datasets.at("lambda2").values)) {
    std::cout << bound << '\n';
  }
}
