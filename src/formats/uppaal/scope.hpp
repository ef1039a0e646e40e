// What names stand for. Templates and functions are elaborated long after they are declared, so each keeps a View:
// its scope as it was then.
#pragma once

#include <map>
#include <variant>

#include "formats/uppaal/document.hpp"
#include "formats/uppaal/types.hpp"

namespace formats::uppaal {

class Scope;
struct Function;

struct View {
  const Scope* scope = nullptr;
  std::size_t size = static_cast<std::size_t>(-1); // How many of its names are seen.
};

using Symbol = std::variant<Place, TypePtr, Function*>;

class Scope {
public:
  // `prefix` goes before the names of its variables in the network, as in "Train(1).".
  explicit Scope(View outer = {}, std::string prefix = {}) : outer_{outer}, prefix_{std::move(prefix)} {}

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] View so_far() const { return {this, symbols_.size()}; }

  // Throws InputError if this scope already has the name.
  void declare(const std::string& name, Symbol symbol, const syntax::Position& where);

  // In this scope alone. Null if there is none.
  [[nodiscard]] const Symbol* own(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> own_names() const;

  // From the inside out.
  [[nodiscard]] static const Symbol* find(View view, std::string_view name);
  [[nodiscard]] static std::vector<std::string> names(View view);

private:
  struct Entry {
    std::size_t order;
    Symbol symbol;
    syntax::Position where;
  };

  View outer_;
  std::string prefix_;
  std::map<std::string, Entry, std::less<>> symbols_;
};

} // namespace formats::uppaal
