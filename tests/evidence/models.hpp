// Small models for the tests of this folder.
#pragma once

#include <string>

#include "formats/tchecker.hpp"

namespace models {

// One process P, with the clocks x, y and z, the variable n, and the events a to d and tau.
inline query::Specification automaton(const std::string& body) {
  return formats::read_tchecker(syntax::make_source(
      "test.tck", "system:test\nevent:a\nevent:b\nevent:c\nevent:d\nevent:tau\nclock:1:x\nclock:1:y\nclock:1:z\n"
                  "int:1:0:3:0:n\nprocess:P\n" +
                      body));
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

constexpr model::ClockId x{1};
constexpr model::ClockId y{2};
constexpr model::ClockId z{3};

} // namespace models
