#pragma once

#include <optional>

// The limits of `ulimit -v` and `ulimit -d` count mappings, whether or not their pages are used.
namespace ethmeasure {

// Returns the bytes that the process can still map, or nothing if neither limit is set. Safe to
// call before any static initializer has run.
std::optional<double> get_free_address_space();

// Returns the largest thread count from 1 to max_thread_count whose BLAS buffers, stacks and malloc
// arenas take at most half of the free address space.
int fit_thread_count(int max_thread_count);

// Under a limit, maps the BLAS buffers of thread_count threads and caps their malloc arenas.
// Returns the bytes that their stacks and arenas will map later. Throws ResourceError if all this
// does not fit.
double reserve_thread_memory(int thread_count);

}  // namespace ethmeasure
