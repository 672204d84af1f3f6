#include "backend/backend_components.hpp"
#include "backend/cpu/factories.hpp"

namespace ethmeasure::cpu {

BackendComponents make_components() {
  BackendComponents components{.name = "cpu",
                               .algebra = make_algebra(),
                               .statistics = make_statistics_kernels(),
                               .shell = make_shell_kernel(),
                               .spin = make_spin_kernels(),
                               .particle = make_particle_kernels(),
                               .lambda1 = make_lambda1_kernels()};
  components.eigensolver = make_eigensolver(*components.algebra);
  return components;
}

}  // namespace ethmeasure::cpu
