// What the names in a design's expressions, and in its queries, stand for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "query/vocabulary.hpp"
#include "uml_time/design.hpp"
#include "uml_time/translation/flow.hpp"

namespace uml_time::translation {

using Meanings = std::map<std::string, model::Term>;

template <class Map>
[[nodiscard]] std::vector<std::string> keys(const Map& map) {
  std::vector<std::string> found;
  found.reserve(map.size());
  for (const auto& entry : map) {
    found.push_back(entry.first);
  }
  return found;
}

// Names of the forms `x` and `group.x`, where a group is a role, an object or an enumeration.
struct Dictionary {
  Meanings plain;
  std::map<std::string, std::shared_ptr<const Meanings>> groups;
  std::map<std::string, std::string> ambiguous; // As written, and how to say it instead.
  std::shared_ptr<const Dictionary> outer;      // What this one does not know.

  // Throws InputError, with the nearest known name.
  [[nodiscard]] model::Term find(const syntax::Ast& ast) const;
};

// The enumerations and their literals.
[[nodiscard]] std::shared_ptr<const Dictionary> global_names(const Design& design);

// The values of a type other than `clock`.
struct Values {
  model::Domain range;
  std::vector<std::string> literals;
};

// Lowers the expressions of an object, or of queries.
class Scope final : public query::Vocabulary {
public:
  Scope(Builder& builder, std::shared_ptr<const Dictionary> names);

  [[nodiscard]] Values values(const Design& design, const Type& type, const Name& name);
  // Throws InputError if constant bounds are negative or the wrong way round.
  [[nodiscard]] Span span(const Interval& interval);
  // `target` must be an attribute; `source_ast` stands for the source in messages.
  [[nodiscard]] Expr assign(const syntax::Ast& target, const model::Term& source, const syntax::Ast& source_ast);

private:
  [[nodiscard]] model::Term resolve(const syntax::Ast& ast) override { return names_->find(ast); }

  std::shared_ptr<const Dictionary> names_;
};

} // namespace uml_time::translation
