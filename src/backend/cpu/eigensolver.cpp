#include <algorithm>
#include <cstring>

#include "backend/cpu/blas_threads.hpp"
#include "backend/cpu/factories.hpp"
#include "backend/cpu/lapack.hpp"
#include "backend/cpu/team.hpp"
#include "backend/packed_eigensolver.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cpu {
namespace {

// Up to this dimension, a batch runs faster with one matrix to a thread.
constexpr std::int64_t kMaxParallelBatchDimension = 1024;

struct Problem {
  double n = 0;
  bool complex = false;
  bool compute_vectors = false;
  bool divide_and_conquer = false;

  // Workspace lengths. They are by formula, because heevd's workspace query is too small for
  // blocked reflections, which are several times faster.
  [[nodiscard]] double get_square_count() const {
    return divide_and_conquer && compute_vectors ? n * n : 0;
  }
  [[nodiscard]] double get_scalar_count() const {
    const double blocked = (complex ? 1 : 2) * get_square_count() + 72 * n + 8192;
    return std::min<double>(blocked, std::numeric_limits<int>::max());
  }
  [[nodiscard]] double get_real_count() const {
    return complex ? 2 * get_square_count() + (get_square_count() > 0 ? 5 : 24) * n + 1 : 0;
  }
  [[nodiscard]] double get_integer_count() const { return 10 * n + 3; }
  [[nodiscard]] double get_scalar_bytes() const { return complex ? 16 : 8; }
  [[nodiscard]] double get_matrix_bytes() const { return n * n * get_scalar_bytes(); }
  // syevr and heevr cannot work in place.
  [[nodiscard]] double get_copy_bytes() const {
    return compute_vectors && !divide_and_conquer ? get_matrix_bytes() : 0;
  }
};

class Workspace {
 public:
  Workspace(const Problem& problem, Algebra& algebra)
      : problem_(problem),
        n_(narrow_length(problem.n)),
        scalar_count_(narrow_length(problem.get_scalar_count())),
        real_count_(narrow_length(problem.get_real_count())),
        integer_count_(narrow_length(problem.get_integer_count())),
        scalars_(algebra.allocate(scalar_count_ * ScalarType{problem.complex}.bytes())),
        reals_(algebra.allocate(real_count_ * ScalarType{}.bytes())),
        copy_(algebra.allocate(static_cast<std::int64_t>(problem.get_copy_bytes()))),
        integers_(integer_count_),
        support_(2 * static_cast<std::size_t>(n_)) {}

  // Returns LAPACK's `info`.
  int solve(std::byte* matrix, double* values) {
    const char* job = problem_.compute_vectors ? "V" : "N";
    const BlasScope blas_scope;
    return problem_.divide_and_conquer ? solve_by_divide_and_conquer(job, matrix, values)
                                       : solve_by_mrrr(job, matrix, values);
  }

 private:
  static int narrow_length(double count) {
    return checked_size<int>(static_cast<std::int64_t>(count), "LAPACK's workspace");
  }
  static double* cast_to_real(std::byte* data) { return reinterpret_cast<double*>(data); }
  static Complex* cast_to_complex(std::byte* data) { return reinterpret_cast<Complex*>(data); }

  int solve_by_divide_and_conquer(const char* job, std::byte* matrix, double* values) {
    int info = 0;
    if (problem_.complex) {
      zheevd_(job, "L", &n_, cast_to_complex(matrix), &n_, values, cast_to_complex(scalars_.get()),
              &scalar_count_, cast_to_real(reals_.get()), &real_count_, integers_.data(),
              &integer_count_, &info, 1, 1);
    } else {
      dsyevd_(job, "L", &n_, cast_to_real(matrix), &n_, values, cast_to_real(scalars_.get()),
              &scalar_count_, integers_.data(), &integer_count_, &info, 1, 1);
    }
    return info;
  }

  int solve_by_mrrr(const char* job, std::byte* matrix, double* values) {
    const double zero = 0;
    int found = 0;
    int info = 0;
    if (problem_.complex) {
      zheevr_(job, "A", "L", &n_, cast_to_complex(matrix), &n_, &zero, &zero, &n_, &n_, &zero,
              &found, values, cast_to_complex(copy_.get()), &n_, support_.data(),
              cast_to_complex(scalars_.get()), &scalar_count_, cast_to_real(reals_.get()),
              &real_count_, integers_.data(), &integer_count_, &info, 1, 1, 1);
    } else {
      dsyevr_(job, "A", "L", &n_, cast_to_real(matrix), &n_, &zero, &zero, &n_, &n_, &zero, &found,
              values, cast_to_real(copy_.get()), &n_, support_.data(), cast_to_real(scalars_.get()),
              &scalar_count_, integers_.data(), &integer_count_, &info, 1, 1, 1);
    }
    std::memcpy(matrix, copy_.get(), static_cast<std::size_t>(problem_.get_copy_bytes()));
    return info != 0 ? info : n_ - found;
  }

  Problem problem_;
  int n_;
  int scalar_count_;
  int real_count_;
  int integer_count_;
  Buffer scalars_;
  Buffer reals_;
  Buffer copy_;
  std::vector<int> integers_;
  std::vector<int> support_;
};

class CpuEigensolver final : public PackedEigensolver {
 public:
  CpuEigensolver(Algebra& algebra, std::int64_t divide_and_conquer_limit)
      : PackedEigensolver(algebra), limit_(static_cast<double>(divide_and_conquer_limit)) {}

  std::vector<double> solve_dense(std::byte* matrices, std::int64_t dimension,
                                  std::int64_t batch_size, bool complex,
                                  bool compute_vectors) override {
    std::vector<double> values(dimension * batch_size);
    if (values.empty()) return values;
    const Problem task = make_problem(static_cast<double>(dimension), complex, compute_vectors);
    const auto matrix_bytes = static_cast<std::int64_t>(task.get_matrix_bytes());
    const int threads =
        dimension <= kMaxParallelBatchDimension && batch_size > 1 ? get_team_size() : 1;
    std::vector<Workspace> workspaces;
    while (std::ssize(workspaces) < std::min<std::int64_t>(threads, batch_size)) {
      workspaces.emplace_back(task, get_algebra());
    }
    std::vector<int> info(batch_size);
    const auto solve_subset = [&](std::int64_t subset) {
      for (std::int64_t index = subset; index < batch_size; index += threads) {
        info[index] =
            workspaces[subset].solve(matrices + index * matrix_bytes, &values[index * dimension]);
      }
    };
    if (threads == 1) {
      solve_subset(0);  // outside any region, where LAPACK has the whole team
    } else {
#pragma omp parallel for
      for (int subset = 0; subset < threads; ++subset) solve_subset(subset);
    }
    check_solved(info, values);
    return values;
  }

  [[nodiscard]] double get_required_bytes(double dimension, bool complex) const override {
    const Problem task = make_problem(dimension, complex, true);
    return task.get_matrix_bytes() + task.get_copy_bytes() +
           task.get_scalar_count() * task.get_scalar_bytes() +
           8 * (task.get_real_count() + task.get_integer_count());
  }

 private:
  [[nodiscard]] Problem make_problem(double dimension, bool complex, bool compute_vectors) const {
    return {dimension, complex, compute_vectors, dimension <= limit_};
  }

  void scatter(const DenseEntries& entries, double* dense) override {
    for (std::size_t index = 0; index < entries.value.size(); ++index) {
      dense[entries.position[index]] = entries.value[index];
    }
  }

  double limit_;
};

}  // namespace

std::unique_ptr<Eigensolver> make_eigensolver(Algebra& algebra,
                                              std::int64_t divide_and_conquer_limit) {
  return std::make_unique<CpuEigensolver>(algebra, divide_and_conquer_limit);
}

}  // namespace ethmeasure::cpu
