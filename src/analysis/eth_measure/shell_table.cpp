#include "analysis/eth_measure/shell_table.hpp"

#include <algorithm>

#include "analysis/eth_measure/shell_kernel.hpp"
#include "core/sizes.hpp"
#include "linalg/backend_array.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kMeasuresPerBatch = 256;
// In rows of floats: two for the running sums, two for a batch's partial sums, one for the chunks.
constexpr std::int64_t kScratchRows = 5;
// Downloading results synchronizes the back end, so the reported progress is of completed work.
constexpr std::int64_t kBatchesPerDownload = 4;
constexpr std::int64_t kDoubleBytes = sizeof(double);

// The fill that writes a shell's last state must not overwrite its other states.
std::int64_t count_ring_rows(std::int64_t states, std::int64_t shell_size,
                             std::int64_t states_per_fill) {
  return std::min(states, shell_size - 1 + states_per_fill);
}

// The events, split into batches that each read only rows that are in the ring buffer.
struct Schedule {
  struct Step {
    IndexRange fill;  // precedes the events; may be empty
    std::int64_t fill_slot = 0;
    IndexRange events;
    std::int32_t measure_count = 0;
  };
  std::vector<Step> steps;
  std::vector<ShellEvent> events;
  std::vector<std::int32_t> result_row;  // of each measurement

  Schedule(const Shells& shells, std::int64_t slot_count, std::int64_t states_per_fill)
      : events(make_shell_events(shells)) {
    const IndexRange span = get_shell_span(shells);
    const auto get_slot = [&](std::int64_t state) { return (state - span.first) % slot_count; };
    std::vector<bool> is_needed(span.size() + 1);
    for (const ShellEvent& event : events) is_needed[event.state - span.first] = true;

    std::int64_t filled = span.first;
    for (std::int64_t index = 0; index < std::ssize(events); ++index) {
      ShellEvent& event = events[index];
      const std::int64_t state = event.state;
      if (state >= filled) {
        const std::int64_t fill_limit =
            state + std::min(states_per_fill, slot_count - get_slot(state));
        for (filled = state; filled < fill_limit && is_needed[filled - span.first];) ++filled;
        steps.push_back({{state, filled}, get_slot(state), {index, index}});
      } else if (steps.back().measure_count == kMeasuresPerBatch) {
        steps.push_back({{filled, filled}, 0, {index, index}});
      }
      ++steps.back().events.last;
      event.state = static_cast<std::int32_t>(get_slot(state));
      if (event.kind == ShellEvent::kMeasure) {
        result_row.push_back(event.row);
        event.row = steps.back().measure_count++;
      }
    }
  }
};

struct ChunkList {
  std::vector<FeatureSegment> list;
  std::vector<std::int64_t> first{0};

  ChunkList(const std::vector<FeatureSegment>& segments, std::int64_t width) {
    for (const auto [start, count] : segments) {
      for (std::int64_t offset = 0; offset < count; offset += width) {
        list.push_back({start + offset, std::min(width, count - offset)});
      }
      first.push_back(std::ssize(list));
    }
  }
};

}  // namespace

IndexRange get_shell_span(const Shells& shells) {
  if (shells.members.empty()) return {};
  return {shells.members.front().first, shells.members.back().last};
}

std::int64_t count_table_rows(std::int64_t states, std::int64_t shell_size,
                              std::int64_t states_per_fill) {
  return count_ring_rows(states, shell_size, states_per_fill) + kScratchRows;
}

std::int64_t get_table_overhead_bytes(std::int64_t states, std::int64_t segments) {
  const std::int64_t doubles_per_segment =
      std::min(states, kMeasuresPerBatch) +
      std::min(states, kMeasuresPerBatch * kBatchesPerDownload) + 4;
  return 3 * states * std::int64_t{sizeof(ShellEvent)} +
         segments * doubles_per_segment * kDoubleBytes;
}

std::vector<double> compute_segment_deviations(const FeatureLayout& layout,
                                               const FillFeatures& fill, const Shells& shells,
                                               const KernelSet& kernels, const Progress& progress) {
  const std::int64_t segments = std::ssize(layout.segments);
  std::vector<double> deviations(shells.measured.size() * segments);
  const ChunkList chunks(layout.segments, kernels.shell->get_chunk_width(layout.precision));
  if (get_max_shell_size(shells) < 2 || chunks.list.empty()) return deviations;

  const std::int64_t slot_count = count_ring_rows(
      get_shell_span(shells).size(), get_max_shell_size(shells), layout.states_per_fill);
  const Schedule schedule(shells, slot_count, layout.states_per_fill);
  const std::int64_t measure_count = std::ssize(schedule.result_row);
  const std::int64_t row_bytes = layout.width * ScalarType{false, layout.precision}.bytes();
  std::vector<double> downloaded(std::min(measure_count, kMeasuresPerBatch * kBatchesPerDownload) *
                                 segments);

  Algebra& algebra = *kernels.algebra;
  const Buffer ring = algebra.allocate(slot_count * row_bytes);
  const Buffer sums = algebra.allocate(layout.width * kDoubleBytes);
  const Buffer partials = algebra.allocate(std::min(measure_count, kMeasuresPerBatch) *
                                           std::ssize(chunks.list) * kDoubleBytes);
  const Buffer results = algebra.allocate(std::ssize(downloaded) * kDoubleBytes);
  const Buffer chunk_buffer = algebra.upload_copy(chunks.list);
  const Buffer first_chunk = algebra.upload_copy(chunks.first);
  const Buffer events = algebra.upload_copy(schedule.events);
  algebra.zero(sums.get(), layout.width * kDoubleBytes);

  std::int64_t steps_done = 0;
  std::int64_t pending_count = 0;  // results not yet downloaded
  auto next_row = schedule.result_row.begin();
  for (const Schedule::Step& step : schedule.steps) {
    if (step.fill.size() > 0) fill(step.fill, ring.get() + step.fill_slot * row_bytes);
    kernels.shell->walk({.precision = layout.precision,
                         .rows = ring.get(),
                         .width = layout.width,
                         .sums = get_data<double>(sums),
                         .chunks = get_data<FeatureSegment>(chunk_buffer),
                         .chunk_count = std::ssize(chunks.list),
                         .first_chunk = get_data<std::int64_t>(first_chunk),
                         .segment_count = segments,
                         .events = get_data<ShellEvent>(events) + step.events.first,
                         .event_count = static_cast<std::int32_t>(step.events.size()),
                         .measure_count = step.measure_count,
                         .partials = get_data<double>(partials),
                         .results = get_data<double>(results) + pending_count * segments});
    pending_count += step.measure_count;
    ++steps_done;
    if (steps_done % kBatchesPerDownload == 0 || steps_done == std::ssize(schedule.steps)) {
      algebra.download(downloaded.data(), results.get(), pending_count * segments * kDoubleBytes);
      for (std::int64_t index = 0; index < pending_count; ++index) {
        std::copy_n(&downloaded[index * segments], segments, &deviations[*next_row++ * segments]);
      }
      pending_count = 0;
    }
    progress(static_cast<double>(steps_done) / static_cast<double>(schedule.steps.size()));
  }
  return deviations;
}

}  // namespace ethmeasure
