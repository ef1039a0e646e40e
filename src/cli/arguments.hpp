// Reads the command line into the options that the commands declare.
#pragma once

#include <memory>
#include <span>

#include "cli/command.hpp"

namespace cli {

struct Invocation {
  Command* command = nullptr; // Null if the user asked for the help or the version.
  std::string text;           // Which is this.
};

// `arguments` follow the program's name. Throws syntax::InputError.
[[nodiscard]] Invocation parse_arguments(const std::vector<std::string>& arguments,
                                         std::span<const std::unique_ptr<Command>> commands,
                                         std::span<const Option> common_options);

} // namespace cli
