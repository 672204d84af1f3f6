#include "config/read_job.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "config/request.hpp"
#include "config/settings.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure {
namespace {

constexpr std::int64_t kMaxFileBytes = 16 * kMiB;

// Reads in chunks, since a pipe has no size.
std::string read_text(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 16 * kKiB> buffer{};
  while (stream && std::ssize(text) <= kMaxFileBytes) {
    stream.read(buffer.data(), buffer.size());
    text.append(buffer.data(), stream.gcount());
  }
  if (text.starts_with("\x89HDF")) {
    throw InputError(fmt::format(
        "{0} is an HDF5 file, not settings: use `ethmeasure summary {0}`, or `--output {0}`",
        file.string()));
  }
  if (std::ssize(text) > kMaxFileBytes) {
    throw InputError(fmt::format("{} is too large for a file of settings: the limit is {}",
                                 file.string(), format_bytes(kMaxFileBytes)));
  }
  if (!stream.eof()) {
    throw InputError(fmt::format("cannot read the settings file '{}': {}", file.string(),
                                 std::generic_category().message(errno)));
  }
  if (text.empty()) {
    throw InputError(
        fmt::format("{} is empty: write settings in it, or leave it out", file.string()));
  }
  return text;
}

// Returns for example "ising-L8-14-3f9a01c2.h5".
std::string make_default_output(const Job& job, std::uint64_t digest) {
  const std::string& model = job.points.front().spec.model;
  const auto is_other = [&](const SweepPoint& point) { return point.spec.model != model; };
  const auto get_site_count = [](const SweepPoint& point) { return point.spec.chain.sites; };
  const int min_sites = get_site_count(*std::ranges::min_element(job.points, {}, get_site_count));
  const int max_sites = get_site_count(*std::ranges::max_element(job.points, {}, get_site_count));
  return fmt::format("{}-L{}{}-{:08x}.h5",
                     std::ranges::any_of(job.points, is_other) ? "sweep" : model, min_sites,
                     min_sites == max_sites ? "" : fmt::format("-{}", max_sites), digest >> 32U);
}

Job make_job(const SettingsFile& file, const Flags& flags, Origins* origins) {
  const Request request = make_request(file, flags);
  Job job;
  for (const auto& [name, entry] : request.settings) {
    if (origins != nullptr) (*origins)[name] = entry.origin.empty() ? "--" + name : entry.origin;
    const JobSetting& setting = *find_setting(name);
    if (setting.set_job) setting.set_job(job, entry.get_single_value());
  }
  for (const auto& [name, entry] : request.params) {
    if (origins != nullptr) origins->emplace(name, entry.origin);
  }
  if (!request.terms.empty() && !request.settings.contains("model")) {
    spdlog::warn(
        "no model is given, so the terms add to {}; for them alone, set model = \"custom\"",
        RunSpec{}.model);
  }
  const std::uint64_t digest = expand_sweep(request, job);
  if (job.output.empty()) job.output = make_default_output(job, digest);
  job.sweep_text = format_request(request);
  return job;
}

}  // namespace

Job read_job(const std::optional<std::filesystem::path>& file, const Flags& flags,
             Origins* origins) {
  return make_job(file ? parse_settings_file(read_text(*file), file->string()) : SettingsFile{},
                  flags, origins);
}

Job parse_job(std::string_view toml, const Flags& flags) {
  return make_job(parse_settings_file(toml, "settings"), flags, nullptr);
}

void apply_setting(RunSpec& spec, std::string_view name, std::string_view value) {
  const Setting* const setting = find_setting(name);
  if (setting == nullptr || !setting->set) {
    throw InputError(fmt::format("'{}' is not a setting of a run", name));
  }
  setting->set(spec, {setting->name, std::string(value)});
}

}  // namespace ethmeasure
