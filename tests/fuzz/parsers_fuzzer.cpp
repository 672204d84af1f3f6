// A libFuzzer target for the term, range and settings parsers; tests/fuzz/fuzz.sh runs it.
#include <spdlog/spdlog.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "config/read_job.hpp"
#include "core/setting_value.hpp"
#include "support/input_error.hpp"

using namespace ethmeasure;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  spdlog::set_level(spdlog::level::off);
  const std::string text(data, data + size);
  const auto is_accepted = [](const auto& action) {
    return test::capture_input_error(action).empty();
  };

  std::vector<Factor> ops;
  if (is_accepted([&] { ops = parse_ops(text); }) && parse_ops(format_ops(ops)) != ops)
    std::abort();

  is_accepted([&] {
    double previous = -1e101;
    for (const std::string& item : SettingValue{"range", text}.expand_ranges()) {
      const double number = SettingValue{"range", item}.parse_real();
      if (number < previous) std::abort();
      previous = number;
    }
  });

  // An accepted job must round-trip through its serialized settings.
  const auto check_job = [&](std::string_view toml, const Flags& flags) {
    std::string serialized;  // not the job: two of a million points exceed libFuzzer's memory
    if (!is_accepted([&] { serialized = parse_job(toml, flags).sweep_text; })) return;
    if (parse_job(serialized).sweep_text != serialized) std::abort();
  };
  check_job(text, {});
  check_job("L = 4", {{"observable", {text}}});
  check_job("L = 4\nmodel = 'xxz'", {{"param", {text}}});
  return 0;
}
