// The -o option of the commands that write a model or a transition system.
#pragma once

#include "cli/session.hpp"

namespace cli {

class Output {
public:
  // The extensions, without their dots. Standard output gets the first.
  explicit Output(std::vector<std::string> formats) : formats_{std::move(formats)} {}

  // `own`, and then the options that this reads.
  [[nodiscard]] std::vector<Option> options(std::vector<Option> own);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_standard() const { return path_ == "-"; }
  // Throws syntax::InputError if it cannot be told, or if the output would replace one of `inputs`.
  [[nodiscard]] std::string format(const std::vector<std::string>& inputs) const;
  // Throws syntax::InputError if `output` is one of `inputs`.
  static void protect(const std::vector<std::string>& inputs, const std::filesystem::path& output);

  // Says what was written, unless it went to standard output.
  void report(Session& session, const std::vector<std::pair<std::string, std::size_t>>& counts,
              const std::vector<std::string>& remarks) const;

private:
  std::vector<std::string> formats_;
  std::string path_;
  std::string format_;
};

} // namespace cli
