#include "formats/uppaal/scope.hpp"

#include <ranges>

#include <fmt/core.h>

namespace formats::uppaal {

void Scope::declare(const std::string& name, Symbol symbol, const syntax::Position& where) {
  const auto [entry, is_new] = symbols_.emplace(name, Entry{symbols_.size(), std::move(symbol), where});
  if (!is_new) {
    throw syntax::InputError{where,
                             fmt::format("'{}' is already declared at {}", name, entry->second.where.to_string())};
  }
}

const Symbol* Scope::own(std::string_view name) const {
  const auto entry = symbols_.find(name);
  return entry == symbols_.end() ? nullptr : &entry->second.symbol;
}

std::vector<std::string> Scope::own_names() const {
  const auto keys = std::views::keys(symbols_);
  return {keys.begin(), keys.end()};
}

const Symbol* Scope::find(View view, std::string_view name) {
  for (; view.scope != nullptr; view = view.scope->outer_) {
    const auto entry = view.scope->symbols_.find(name);
    if (entry != view.scope->symbols_.end() && entry->second.order < view.size) {
      return &entry->second.symbol;
    }
  }
  return nullptr;
}

std::vector<std::string> Scope::names(View view) {
  std::vector<std::string> result;
  for (; view.scope != nullptr; view = view.scope->outer_) {
    for (const auto& [name, entry] : view.scope->symbols_) {
      if (entry.order < view.size) {
        result.push_back(name);
      }
    }
  }
  return result;
}

} // namespace formats::uppaal
