#include "uml_time/plantuml/arrow.hpp"

#include <utility>

namespace uml_time::plantuml {
namespace {

using syntax::Slice;

// Dots may stand inside a name.
std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() &&
         (is_name_character(text[length]) ||
          (text[length] == '.' && length > 0 && length + 1 < text.size() && is_name_character(text[length + 1])))) {
    ++length;
  }
  return length;
}

Slice scan_end(Scanner& scanner) {
  if (scanner.at("\"")) {
    return scan_name(scanner);
  }
  const std::string_view text = scanner.rest().text();
  std::size_t length = name_length(text);
  for (const std::string_view suffix : {"[*]", "[h]", "[h*]"}) {
    if (lower_case(text.substr(length, suffix.size())) == suffix) {
      length += suffix.size();
      break;
    }
  }
  return scanner.take(length);
}

// The length of the line of an arrow, with its direction and style; 0 if there is none.
std::size_t shaft_length(std::string_view text) {
  const auto past_strokes = [&](std::size_t from) { return std::min(text.find_first_not_of("-.", from), text.size()); };
  std::size_t length = past_strokes(0);
  for (std::size_t at = length; length > 0 && at < text.size();) {
    const std::size_t word = name_length(text.substr(at));
    if (text[at] == '[' && !is_one_of(lower_case(text.substr(at, 3)), {"[*]", "[h]", "[h*"})) {
      at = std::min(text.find(']', at), text.size() - 1) + 1;
    } else if (is_one_of(lower_case(text.substr(at, word)),
                         {"left", "right", "up", "down", "le", "ri", "do", "l", "r", "u", "d"})) {
      at += word;
    } else {
      break;
    }
    if (past_strokes(at) > at || text.substr(at).starts_with('>')) {
      length = at = past_strokes(at);
    }
  }
  return length;
}

} // namespace

Slice scan_name(Scanner& scanner) {
  const std::optional<Slice> quoted = scanner.enclosed("\"", "\"");
  return quoted ? *quoted : scanner.take(name_length(scanner.rest().text()));
}

std::vector<Slice> scan_decorations(Scanner& scanner) {
  std::vector<Slice> stereotypes;
  while (true) {
    if (const std::optional<Slice> stereotype = scanner.enclosed("<<", ">>")) {
      stereotypes.push_back(stereotype->trimmed());
    } else if (scanner.at("#") || scanner.at("$")) {
      const Slice start = scanner.rest();
      const Slice colour = scanner.take_while([](char c) { return !is_blank(c) && c != '{' && c != '<'; });
      if (colour.text().ends_with(':')) {
        scanner = Scanner{start.sub(colour.length - 1)};
      }
    } else if (!scanner.enclosed("[[", "]]")) {
      return stereotypes;
    }
  }
}

std::optional<Arrow> parse_arrow(const Slice& line) {
  Scanner scanner{line};
  Arrow arrow{.source = scan_end(scanner)};
  scan_decorations(scanner);
  scanner.enclosed("\"", "\""); // A multiplicity.
  const bool backwards = scanner.accept("<");
  arrow.inherits = scanner.accept("|");
  if (!scanner.accept("*") && (scanner.at("o-") || scanner.at("x-"))) {
    scanner.take(1);
  }
  const Slice shaft = scanner.take(shaft_length(scanner.rest().text()));
  arrow.hidden = shaft.text().find("hidden") != std::string_view::npos;
  arrow.inherits = scanner.accept("|") || arrow.inherits;
  const bool circled = scanner.at(">o ") && !scanner.at(">o :") && scanner.accept(">o");
  const bool forwards = circled || scanner.accept(">");
  arrow.heads = static_cast<int>(backwards) + static_cast<int>(forwards);
  Scanner past_multiplicity = scanner;
  if (past_multiplicity.enclosed("\"", "\"") && name_length(past_multiplicity.rest().text()) > 0) {
    scanner = past_multiplicity;
  }
  arrow.target = scan_end(scanner);
  scan_decorations(scanner);
  if (arrow.source.length == 0 || shaft.length == 0 || arrow.target.length == 0 ||
      !(scanner.at_end() || scanner.accept(":"))) {
    return std::nullopt;
  }
  arrow.label = scanner.rest();
  if (backwards && !forwards) {
    std::swap(arrow.source, arrow.target);
  }
  return arrow;
}

} // namespace uml_time::plantuml
