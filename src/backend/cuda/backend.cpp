#include "backend/backend_components.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"

namespace ethmeasure::cuda {

BackendComponents make_components() {
  const auto context = std::make_shared<Context>();
  BackendComponents components{.name = context->get_properties().name,
                               .device_bytes = context->get_initial_free_bytes(),
                               .context = context,
                               .algebra = make_algebra(*context),
                               .statistics = make_statistics_kernels(*context),
                               .shell = make_shell_kernel(*context),
                               .spin = make_spin_kernels(*context),
                               .particle = make_particle_kernels(*context),
                               .lambda1 = make_lambda1_kernels(*context)};
  components.eigensolver = make_eigensolver(*context, *components.algebra);
  return components;
}

}  // namespace ethmeasure::cuda
