#include "app/slurm_script.hpp"

#include <gmock/gmock.h>

#include "config/read_job.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"
#include "scheduling/shard_estimate.hpp"
#include "support/scratch_directory.hpp"

namespace ethmeasure {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string make_script(std::string_view toml, const std::vector<std::string>& options = {}) {
  return format_slurm_script(parse_job(toml),
                             {.count = 16, .cores = 4, .mebibytes = 900, .minutes = 125},
                             {.program = "/bin/ethmeasure", .sbatch_options = options});
}

TEST(SlurmScript, RequestsTheResourcesOfTheTasks) {
  for (const char* line : {"--array=0-15\n", "--cpus-per-task=4\n", "--mem=900M\n",
                           "--time=2:05:00\n", "--gres=gpu:1\n", "--requeue\n", "\" --gpu <<"}) {
    EXPECT_THAT(make_script("L = 8\ngpu = true"), HasSubstr(line));
  }
  EXPECT_THAT(make_script("L = 8"), Not(HasSubstr("gpu")));
}

TEST(SlurmScript, SiteOptionsOverrideTheDefaults) {
  const std::string text = make_script(
      "L = 8\ngpu = true", {"--mem-per-cpu=2G", "--gpus a100:1", "-A physics", "time=5"});
  for (const char* line : {"--mem-per-cpu=2G\n", "--gpus=a100:1\n", "-A physics\n", "--time=5\n"}) {
    EXPECT_THAT(text, HasSubstr(std::string("#SBATCH ") + line));
  }
  for (const char* default_option : {"--mem=", "--gres", "2:05:00"})
    EXPECT_THAT(text, Not(HasSubstr(default_option)));
}

TEST(SlurmScript, RequestsAGpuOnceBesideOtherGenericResources) {
  for (const auto& [options, expected] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--gres=tmpspace:10G"}, "gpu:1,tmpspace:10G"},
           {{"--gres=gpumem:20G", "--gres=nvme"}, "gpu:1,gpumem:20G,nvme"},
           {{"--gres=tmpspace:10G,gpu:h100:1"}, "tmpspace:10G,gpu:h100:1"},
           {{"--gres=gpu:2", "--gres=tmpspace:10G"}, "gpu:2,tmpspace:10G"},
           {{"--gres=shard:1"}, "shard:1"},
           {{"--gres=tmpspace:10G", "-G1"}, "tmpspace:10G"}}) {
    const std::string text = make_script("L = 8\ngpu = true", options);
    EXPECT_THAT(text, HasSubstr("#SBATCH --gres=" + expected + "\n"));
    EXPECT_EQ(text.find("--gres"), text.rfind("--gres"));
  }
  EXPECT_THAT(make_script("L = 8", {"--gres=tmpspace:10G"}), HasSubstr("--gres=tmpspace:10G\n"));
}

TEST(SlurmScript, RefusesWhatIsNotOneOption) {
  for (const char* option : {"--qos=a\necho", "--qos=a --account=b", "--", "--a\"b"}) {
    EXPECT_THROW(make_script("L = 8", {option}), InputError) << option;
  }
}

class SlurmPlan : public testing::Test {
 protected:
  [[nodiscard]] Job make_job(std::string_view toml, const std::string& output = "out.h5") const {
    return parse_job(toml, {{"output", {(directory / output).string()}}});
  }

  test::ScratchDirectory directory;
};

TEST_F(SlurmPlan, RefusesWhatEveryTaskWouldRefuse) {
  test::write_file(directory / "notes.txt", "mine");
  EXPECT_THROW(plan_slurm_tasks(make_job("L = 8", "notes.txt"), 2), InputError);
  EXPECT_THROW(plan_slurm_tasks(make_job("L = 8", "absent/out.h5"), 2), ResourceError);
  EXPECT_THROW(plan_slurm_tasks(make_job("model = 'pxp'\nL = 18\nmax-memory = '32M'"), 2),
               ResourceError);
}

TEST_F(SlurmPlan, ReservesMemoryAndTimeToMergeManyRuns) {
  const SlurmTasks few = plan_slurm_tasks(make_job("L = 4\nsample = '0:999'"), 1);
  const SlurmTasks many = plan_slurm_tasks(make_job("L = 4\nsample = '0:499999'"), 500);
  EXPECT_GT(many.mebibytes, few.mebibytes + 250);
  EXPECT_GT(many.minutes, few.minutes + 3);
}

TEST_F(SlurmPlan, CoversTheEstimateOfEveryShard) {
  const Job job = make_job("L = [8, 15]\nsample = '0:2'");
  const SlurmTasks tasks = plan_slurm_tasks(job, 2);
  for (const ShardEstimate& shard : estimate_shards(job, 2, tasks.cores)) {
    EXPECT_GT(static_cast<double>(tasks.mebibytes * kMiB), shard.host_bytes);
    EXPECT_GT(60.0 * static_cast<double>(tasks.minutes), 3 * shard.seconds);
  }
}

}  // namespace
}  // namespace ethmeasure
