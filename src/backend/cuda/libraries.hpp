#pragma once

// cuBLAS and cuSOLVER are loaded on first use. Linking them would add a tenth of a second to every
// start of the program, and would keep it from running on nodes that lack them.

namespace ethmeasure::cuda {

// Returns the address of `function` in lib<name>.so.<version>. Throws ResourceError if either is
// missing.
void* load_function(const char* name, int version, const char* function);

}  // namespace ethmeasure::cuda

#define ETHMEASURE_LIBRARY_FUNCTION(name, version, function) \
  reinterpret_cast<decltype(&(function))>(ethmeasure::cuda::load_function(name, version, #function))
// These expand their argument first, since a header may map it to another name.
#define ETHMEASURE_CUBLAS(function) \
  ETHMEASURE_LIBRARY_FUNCTION("cublas", CUBLAS_VER_MAJOR, function)
#define ETHMEASURE_CUSOLVER(function) \
  ETHMEASURE_LIBRARY_FUNCTION("cusolver", CUSOLVER_VER_MAJOR, function)
