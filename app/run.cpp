#include "app/job_arguments.hpp"
#include "app/run_job.hpp"

namespace ethmeasure::app {
namespace {

Command make_run_command() {
  return {
      .description =
          "Diagonalizes a quantum chain and bounds how far its eigenstates are from thermal.\n"
          "A setting or coupling may be a list (8,10) or an inclusive range (8:14, 1:6:0.5), and\n"
          "every combination is run. Defaults are in brackets.",
      .examples = R"(  ethmeasure --L 11 --gpu
  ethmeasure --model ising --L 8:14 --param Bx=0.5,0.809 --output ising.h5
  ethmeasure --model xxz --L 12 --param W=1:6:0.5 --sample 0:99 --m-max 0
  ethmeasure --model ising --L 12 --observable "zz=Z0 Z1"
  ethmeasure sweep.toml --dry-run
  ethmeasure sweep.toml --output sweep.h5 --shard 3/16

Exit status: 0 done; 2 wrong input; 3 too little memory, no GPU or no writable output;
128 + signal stopped, with finished work kept; 1 anything else.)",
      .files = make_file_arguments(),
      .options = make_setting_options(),
      .run = [](const Arguments& arguments) { return run_job(read_job_arguments(arguments)); }};
}

const Registration registration(make_run_command);

}  // namespace
}  // namespace ethmeasure::app
