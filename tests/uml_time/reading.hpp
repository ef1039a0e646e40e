// What the tests of the readers share.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>

#include "query/parser.hpp"
#include "uml_time/read.hpp"
#include "uml_time/translation/translate.hpp"
#include "verify/verify.hpp"

namespace reading {

// A folder that is removed at the end of the test.
class Folder {
public:
  Folder() { std::filesystem::create_directories(path_); }
  ~Folder() { std::filesystem::remove_all(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::ofstream{path_ / name, std::ios::binary} << text;
    return path_ / name;
  }

private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("gnomon-" + std::to_string(std::random_device{}()));
};

// For each formula, or else each of the design's queries: h for holds, f for fails, u for unknown, e for error, or its
// value.
inline std::string verdicts(const uml_time::Design& design, const std::vector<std::string>& formulas = {}) {
  const query::Specification specification = uml_time::translate(design);
  std::vector<query::QueryText> texts = formulas.empty() ? specification.queries : std::vector<query::QueryText>{};
  for (const std::string& formula : formulas) {
    texts.push_back(query::query_text("query", formula));
  }
  std::vector<query::Query> queries;
  queries.reserve(texts.size());
  for (const query::QueryText& text : texts) {
    queries.push_back(query::parse_query(text, *specification.vocabulary));
  }
  std::string result;
  for (const evidence::Answer& answer : verify::check(*specification.network, queries).answers) {
    result += answer.values.empty() ? std::string(1, "hfuxe"[base::index(answer.verdict)])
                                    : "(" + answer.values.front().number.to_string() + ")";
  }
  return result;
}

// Its warnings and assumptions.
inline std::string remarks(const uml_time::Design& design) {
  std::string text;
  for (const syntax::Diagnostic& warning : design.warnings) {
    text += warning.to_string() + "\n";
  }
  for (const std::string& assumption : design.assumptions) {
    text += assumption + "\n";
  }
  return text;
}

} // namespace reading
