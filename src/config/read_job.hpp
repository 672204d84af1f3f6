#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/job.hpp"

namespace ethmeasure {

// The values of each flag that was given, by its name without dashes: {{"L", {"8:12"}}}.
using Flags = std::map<std::string, std::vector<std::string>>;

// These throw InputError. Flags override the file. `origins`, if given, is filled before that.
Job read_job(const std::optional<std::filesystem::path>& file, const Flags& flags,
             Origins* origins = nullptr);
Job parse_job(std::string_view toml, const Flags& flags = {});

// Parses `value` into the setting `name`, such as "window-width". Throws InputError.
void apply_setting(RunSpec& spec, std::string_view name, std::string_view value);

}  // namespace ethmeasure
