#pragma once

#include "storage/merge.hpp"
#include "storage/output.hpp"

namespace ethmeasure {

// Like the overload for a path, but reuses what `output` has already verified of the results file.
MergeReport merge_checkpoints(const Output& output, const RunNames& requested = {});

}  // namespace ethmeasure
