#pragma once

#include <cstddef>

#include "ethmeasure/core/scalar.hpp"

// The Fortran entry points, which OpenBLAS and MKL both have although their headers differ. The
// last arguments are the lengths of the strings.
extern "C" {
void dsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* lda,
             double* w, double* work, const int* lwork, int* iwork, const int* liwork, int* info,
             std::size_t, std::size_t);
void zheevd_(const char* job, const char* triangle, const int* n, ethmeasure::Complex* a,
             const int* lda, double* w, ethmeasure::Complex* work, const int* lwork, double* rwork,
             const int* lrwork, int* iwork, const int* liwork, int* info, std::size_t, std::size_t);
void dsyevr_(const char* job, const char* range, const char* triangle, const int* n, double* a,
             const int* lda, const double* vl, const double* vu, const int* il, const int* iu,
             const double* tolerance, int* found, double* w, double* z, const int* ldz,
             int* support, double* work, const int* lwork, int* iwork, const int* liwork, int* info,
             std::size_t, std::size_t, std::size_t);
void zheevr_(const char* job, const char* range, const char* triangle, const int* n,
             ethmeasure::Complex* a, const int* lda, const double* vl, const double* vu,
             const int* il, const int* iu, const double* tolerance, int* found, double* w,
             ethmeasure::Complex* z, const int* ldz, int* support, ethmeasure::Complex* work,
             const int* lwork, double* rwork, const int* lrwork, int* iwork, const int* liwork,
             int* info, std::size_t, std::size_t, std::size_t);
}
