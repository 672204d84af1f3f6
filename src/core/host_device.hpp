#pragma once

// Marks index logic that the CPU and the GPU kernels share.
#ifdef __CUDACC__
#define ETHMEASURE_HOST_DEVICE __host__ __device__
#else
#define ETHMEASURE_HOST_DEVICE
#endif
