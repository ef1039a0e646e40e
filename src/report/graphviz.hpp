// State machines as pictures, laid out by Graphviz's dot.
#pragma once

#include <string>
#include <vector>

#include "model/outline.hpp"

namespace report {

// Vertex n has the class "v<n>" in the picture, and arrow n the class "a<n>". Colours are left to the page.
[[nodiscard]] std::string machine_dot(const model::Actor& actor);

struct Pictures {
  std::vector<std::string> svgs; // Of the first graphs, in order: of all, unless there is a problem.
  std::string problem;
};

// Runs the `dot` on the PATH once, without a shell, and stops it if it takes too long.
[[nodiscard]] Pictures draw(const std::vector<std::string>& graphs);

} // namespace report
