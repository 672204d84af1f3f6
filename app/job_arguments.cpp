#include "app/job_arguments.hpp"

#include "config/settings.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure::app {

FileArguments make_file_arguments() {
  return {.name = "SETTINGS",
          .help = "A TOML file of settings, couplings, terms and observables; flags override it",
          .required = false};
}

std::vector<Option> make_setting_options() {
  std::vector<Option> options;
  for (const Setting& setting : get_settings()) {
    options.push_back({setting.name, setting.form, setting.help});
  }
  options.push_back({"param", "NAME=VALUE", "A coupling; repeat it for each [the model's]", true});
  options.push_back({"observable", "NAME=OPS",
                     R"(An observable, such as "zz=Z0 Z1" or "hop=Sp0 Sm1 + hc @ 0"; repeatable)",
                     true});
  return options;
}

Job read_job_arguments(const Arguments& arguments) {
  Flags flags;
  for (const Option& option : make_setting_options()) {
    const auto given = arguments.flags.find(option.name);
    if (given != arguments.flags.end()) flags.insert(*given);
  }
  std::optional<std::filesystem::path> file;
  if (!arguments.files.empty()) file = arguments.files.front();
  if (file && file->string().contains('=') && !exists(*file)) {
    throw InputError("'" + file->string() +
                     "' is not a file of settings: give a setting as --NAME VALUE, and repeat "
                     "--param for each coupling");
  }
  return read_job(file, flags, arguments.origins);
}

}  // namespace ethmeasure::app
