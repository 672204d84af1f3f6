#include "ethmeasure/job/compute_run.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "config/validate_spec.hpp"
#include "execution/executor.hpp"

namespace ethmeasure {

std::vector<Record> compute_runs(const RunSpec& spec, Device device) {
  validate_spec(spec);
  const Job job{.points = {{.spec = spec}}, .gpu = device == Device::kGpu};
  const Machine machine = Machine::make_allotted(job);
  const Plan plan(job, machine.make_size_guard());
  const Schedule schedule(plan, machine, plan.make_whole_tasks());
  for (const Task& task : schedule.get_tasks()) schedule.validate_memory(task);
  std::mutex mutex;
  std::map<std::string, Record> records_by_name;
  const WorkSink sink{[&](PartialResult result) {
    const std::scoped_lock lock(mutex);
    records_by_name[result.key.run] = std::move(result.record);
  }};
  Executor(schedule, std::vector<TaskState>(schedule.get_tasks().size()), sink,
           std::numeric_limits<double>::infinity())
      .run();

  std::vector<Record> records;
  for (const Task& task : schedule.get_tasks()) {
    records.push_back(std::move(records_by_name.at(plan.get_key(task).run)));
    if (plan.get_group(task).selection.mode != BlockSelection::Mode::kAll) continue;
    const auto block_count = records.back().attribute<std::int64_t>("block_count");
    for (std::int64_t block = 1; block < block_count; ++block) {
      records.push_back(std::move(records_by_name.at(plan.get_key(task, block).run)));
    }
  }
  return records;
}

Record compute_run(const RunSpec& spec, Device device) {
  if (std::ranges::contains(spec.sector.numbers, QuantumNumber::all()) ||
      get_block_selection(spec).mode == BlockSelection::Mode::kAll) {
    throw InputError("`all` stands for several runs: call compute_runs");
  }
  return std::move(compute_runs(spec, device).front());
}

}  // namespace ethmeasure
