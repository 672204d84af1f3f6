#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "app/commands.hpp"
#include "core/setting_value.hpp"
#include "core/suggest.hpp"
#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/version.hpp"

namespace ethmeasure::app {
namespace {

// Sorted by name, so the one without a name comes first.
std::vector<Command> get_commands() {
  std::vector<Command> commands;
  for (const Registration::CommandFactory make_command : Registration::get_factories())
    commands.push_back(make_command());
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

std::string get_program_name(const Command& command) {
  return command.name.empty() ? "ethmeasure" : "ethmeasure " + command.name;
}

// Returns the selected command, and removes its name, if any, from `tokens`.
const Command& consume_command(const std::vector<Command>& commands,
                               std::vector<std::string>& tokens) {
  if (tokens.empty() || tokens.front().starts_with('-')) return commands.front();
  const std::string token = tokens.front();
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name.empty()) continue;
    names.push_back(command.name);
    if (command.name == canonicalize_name(token)) {
      tokens.erase(tokens.begin());
      return command;
    }
  }
  if (token.find_first_of("./") == std::string::npos && !std::filesystem::exists(token)) {
    throw InputError("'" + token + "' is neither a file of settings nor a subcommand, such as '" +
                     find_nearest_name(token, names) + "'; see `ethmeasure --help`");
  }
  return commands.front();
}

// Spells each flag as its option does, since --shell_factor is --shell-factor, and joins it to its
// value, since `--entropy true` is --entropy=true and `--sz -1:1` has no second flag.
std::vector<std::string> normalize_flags(const Command& command,
                                         const std::vector<std::string>& tokens) {
  std::vector<std::string> result;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == "--") {
      result.insert(result.end(), token, tokens.end());
      break;
    }
    if (!token->starts_with('-')) {
      result.push_back(*token);
      continue;
    }
    const std::size_t equals = token->find('=');
    const std::string flag = token->substr(0, equals);
    const auto option = std::ranges::find_if(command.options, [&](const Option& each) {
      return canonicalize_name("--" + each.name) == canonicalize_name(flag);
    });
    if (option == command.options.end()) {
      std::vector<std::string> flags = {"--help", "--version"};
      for (const Option& each : command.options) flags.push_back("--" + each.name);
      throw InputError("'" + flag + "' is an unknown flag; did you mean " +
                       find_nearest_name(flag, flags) + "? See `" + get_program_name(command) +
                       " --help`");
    }
    const bool is_switch = option->value.empty();
    const std::string next = token + 1 == tokens.end() ? "" : token[1];
    std::string value = is_switch ? "true" : "";
    if (equals != std::string::npos) {
      value = token->substr(equals + 1);
    } else if (is_switch ? canonicalize_name(next) == "true" || canonicalize_name(next) == "false"
                         : !next.empty() && (option->repeatable || !next.starts_with("--"))) {
      value = *++token;
    }
    if (value.empty()) throw InputError(flag + " needs a value. " + option->help);
    if (is_switch) value = SettingValue{option->name, value}.parse_boolean() ? "true" : "false";
    result.push_back("--" + option->name + "=" + value);
  }
  return result;
}

std::string format_footer(const Command& command, const std::vector<Command>& commands) {
  std::string text;
  if (command.name.empty()) {
    text = "Subcommands, each with its own --help:\n";
    for (const Command& other : commands) {
      if (other.name.empty()) continue;
      text += "  " + other.name + ": " + other.description.substr(0, other.description.find('\n'));
      text += '\n';
    }
    text += '\n';
  }
  return text + "Examples:\n" + command.examples + (command.examples.ends_with('\n') ? "" : "\n");
}

void declare_options(CLI::App& parser, const Command& command, Arguments& arguments) {
  parser.add_flag("--version")->description("Print the version and the commit, and exit");
  parser.add_option(command.files.name, arguments.files, command.files.help)->type_name("");
  for (const Option& option : command.options) {
    const std::string flag = "--" + option.name;
    CLI::Option* const added = option.value.empty()
                                   ? parser.add_flag(flag)
                                   : parser.add_option(flag)->type_name(option.value);
    added->description(option.help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

// CLI11 would check these too, but with its own messages and exit statuses.
void validate_argument_counts(const Command& command, const Arguments& arguments) {
  const std::string help = "; see `" + get_program_name(command) + " --help`";
  if (command.files.required && arguments.files.empty()) {
    throw InputError(command.files.name + " is missing" + help);
  }
  if (!command.files.repeatable && arguments.files.size() > 1) {
    throw InputError("'" + arguments.files[1] + "' is one argument too many: give one " +
                     command.files.name + ", and write lists without spaces, as in 8,10" + help);
  }
  for (const Option& option : command.options) {
    const auto given = arguments.flags.find(option.name);
    if (given == arguments.flags.end() || option.repeatable || option.value.empty()) continue;
    if (given->second.size() > 1) {
      throw InputError("--" + option.name + " is given twice: keep one" + help);
    }
  }
}

}  // namespace

int run_command_line(std::vector<std::string> tokens, Origins& origins) {
  const std::vector<Command> commands = get_commands();
  const Command& command = consume_command(commands, tokens);
  Arguments arguments{.origins = &origins};
  CLI::App parser(command.description, get_program_name(command));
  declare_options(parser, command, arguments);

  const auto has = [&](const char* flag) { return std::ranges::contains(tokens, flag); };
  if (has("--help") || has("-h")) {
    CLI::Option* const files = parser.get_option(command.files.name);
    files->required(command.files.required)->expected(command.files.repeatable ? -1 : 1);
    std::cout << parser.help() << format_footer(command, commands);
    return 0;
  }
  if (has("--version")) {
    std::cout << "ethmeasure " << version() << '\n';
    return 0;
  }

  tokens = normalize_flags(command, tokens);
  std::ranges::reverse(tokens);  // as CLI11 takes them
  parser.parse(tokens);
  for (const Option& option : command.options) {
    const std::vector<std::string>& values = parser.get_option("--" + option.name)->results();
    if (values.empty()) continue;
    arguments.flags[option.name] = option.value.empty() ? std::vector{values.back()} : values;
  }
  validate_argument_counts(command, arguments);
  return command.run(arguments);
}

}  // namespace ethmeasure::app
