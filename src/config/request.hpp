#pragma once

#include <map>
#include <string>

#include "config/config_entry.hpp"
#include "config/read_job.hpp"

namespace ethmeasure {

// The merged contents of a file and the flags, before lists and ranges are expanded.
struct Request {
  std::map<std::string, ConfigEntry> settings;  // by Setting::name
  std::map<std::string, ConfigEntry> params;
  std::vector<Term> terms;
  std::vector<Observable> observables;
};

// Throws InputError.
Request make_request(const SettingsFile& file, const Flags& flags);

// Returns TOML for the entries that affect results.
std::string format_request(const Request& request);

// Fills in the job's points, seeds and samples. Returns a digest of the runs that they define.
// Throws InputError.
std::uint64_t expand_sweep(const Request& request, Job& job);

}  // namespace ethmeasure
