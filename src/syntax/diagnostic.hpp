// Messages about the input: where, the cause, and what to do about it.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "syntax/source.hpp"

namespace syntax {

struct Diagnostic {
  Position where;
  std::string message;
  std::string hint;

  // One line: "file:line:column: message; hint".
  [[nodiscard]] std::string to_string() const;
};

class InputError : public std::runtime_error {
public:
  InputError(Position where, std::string message, std::string hint = {});

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

private:
  Diagnostic diagnostic_;
};

// A hint that names the known name nearest to `name`; empty if there is none to offer.
[[nodiscard]] std::string nearest_name_hint(std::string_view name, std::span<const std::string> known);

} // namespace syntax
