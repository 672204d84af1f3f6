#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/read_job.hpp"

// Subcommands are declared with these types, so that only one file has to compile CLI11.
namespace ethmeasure::app {

struct Option {
  std::string name;   // without dashes
  std::string value;  // what --help calls its value; empty for a switch
  std::string help;
  bool repeatable = false;
};

// The arguments that are not options.
struct FileArguments {
  std::string name = "FILE";
  std::string help;
  bool required = true;
  bool repeatable = false;
};

struct Arguments {
  std::vector<std::string> files;
  Flags flags;                 // only those given; a switch has the value "true" or "false"
  Origins* origins = nullptr;  // for read_job()

  [[nodiscard]] std::string get_value_or(const std::string& name,
                                         const std::string& fallback) const {
    const auto flag = flags.find(name);
    return flag == flags.end() ? fallback : flag->second.back();
  }
  [[nodiscard]] bool is_enabled(const std::string& name) const {
    return get_value_or(name, "") == "true";
  }
};

struct Command {
  std::string name;  // empty for the one that runs when no subcommand is named
  std::string description;
  std::string examples;  // lines for the end of --help
  FileArguments files;
  std::vector<Option> options;
  std::function<int(const Arguments&)> run;  // returns the exit status, or throws
};

// A subcommand's file ends with `const Registration registration(make_merge_command);`.
struct Registration {
  using CommandFactory = Command (*)();

  explicit Registration(CommandFactory make_command) { get_factories().push_back(make_command); }

  static std::vector<CommandFactory>& get_factories() {
    static std::vector<CommandFactory> commands;
    return commands;
  }
};

}  // namespace ethmeasure::app
