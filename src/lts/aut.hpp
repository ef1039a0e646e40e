// The Aldebaran format (.aut) of CADP and mCRL2, and drawings of transition systems.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lts/lts.hpp"
#include "syntax/diagnostic.hpp"

namespace lts {

// `tau` and `i` are internal, and keep the spelling that comes first. Throws syntax::InputError.
[[nodiscard]] Lts read_aut(const syntax::SourcePtr& source, std::vector<syntax::Diagnostic>& warnings);

[[nodiscard]] std::string write_aut(const Lts& system);

// `captions` is empty or has an entry for each state.
[[nodiscard]] std::string write_dot(const Lts& system, std::span<const std::string> captions = {});

} // namespace lts
