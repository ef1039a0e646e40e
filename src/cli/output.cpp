#include "cli/output.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cli {

std::vector<Option> Output::options(std::vector<Option> own) {
  own.insert(own.end(),
             {{.names = "-o,--output",
               .target = &path_,
               .help = fmt::format("The file to write (.{}), or - for standard output", fmt::join(formats_, ", .")),
               .value_name = "FILE",
               .required = true},
              {"--to", &format_, "The format to write (default: by the extension)", "FORMAT", formats_}});
  return own;
}

std::string Output::format(const std::vector<std::string>& inputs) const {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, path_, absent)) {
      throw syntax::InputError{{}, fmt::format("the output would replace the input {}", input), "choose another name"};
    }
  }
  if (!format_.empty() || is_standard()) {
    return format_.empty() ? formats_.front() : format_;
  }
  std::string extension = std::filesystem::path{path_}.extension().string().erase(0, 1);
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  if (std::ranges::find(formats_, extension) == formats_.end()) {
    throw syntax::InputError{{},
                             fmt::format("cannot tell which format to write from the name {}", path_),
                             fmt::format("end it in .{}, or pass --to", fmt::join(formats_, " or ."))};
  }
  return extension;
}

} // namespace cli
