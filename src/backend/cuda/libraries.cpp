#include "backend/cuda/libraries.hpp"

#include <dlfcn.h>

#include <string>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure::cuda {

void* load_function(const char* name, int version, const char* function) {
  const std::string file = std::string("lib") + name + ".so." + std::to_string(version);
  void* library = dlopen(file.c_str(), RTLD_LAZY);  // stays loaded, so later calls only look it up
  void* address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr) {
    throw ResourceError("--gpu needs the CUDA toolkit's " + file + " (" + dlerror() +
                        "): load the CUDA module, or add its directory to LD_LIBRARY_PATH");
  }
  return address;
}

}  // namespace ethmeasure::cuda
