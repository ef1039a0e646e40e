#include "cli/output.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/json.hpp"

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
  protect(inputs, path_);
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

void Output::protect(const std::vector<std::string>& inputs, const std::filesystem::path& output) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw syntax::InputError{{}, fmt::format("the output would replace the input {}", input), "choose another name"};
    }
  }
}

void Output::report(Session& session, const std::vector<std::pair<std::string, std::size_t>>& counts,
                    const std::vector<std::string>& remarks) const {
  nlohmann::ordered_json json;
  std::vector<std::string> texts;
  for (const auto& [name, count] : counts) {
    json[name] = count;
    texts.push_back(fmt::format("{} {}", count, name));
  }
  json["remarks"] = remarks;
  if (!is_standard()) {
    session.print(session.json() ? report::json_text(json)
                                 : fmt::format("{}: {}\n{}{}", path_, fmt::join(texts, ", "), fmt::join(remarks, "\n"),
                                               remarks.empty() ? "" : "\n"));
  }
}

} // namespace cli
