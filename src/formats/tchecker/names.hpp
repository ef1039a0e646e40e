// What names mean in a TChecker model: in its attributes, and in queries about it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "query/vocabulary.hpp"

namespace formats::tchecker {

// A variable or a clock is an array of size 1.
struct Array {
  bool of_clocks = false;
  std::uint32_t first = 0;
  std::uint32_t size = 1;
};

class Names : public query::Vocabulary {
public:
  explicit Names(model::Network& network);

  // `element` gives the name, the place and, for integers, all else.
  void declare_integers(const model::Variable& element, std::int64_t size);
  void declare_clocks(const model::Clock& element, std::int64_t size);

  // The values of `provided`, `invariant` and `do`.
  [[nodiscard]] model::Expr read_condition(const syntax::Slice& text);
  [[nodiscard]] model::Expr read_statements(const syntax::Slice& text);

  // Once the network is whole: from here on locations and labels have names, and 1/2 is a time.
  void open_to_queries();

  [[nodiscard]] syntax::Dialect dialect() const override;

private:
  using Conditions = std::map<std::string, std::vector<model::Expr>, std::less<>>;

  [[nodiscard]] model::Term resolve(const syntax::Ast& ast) override;
  [[nodiscard]] model::Term resolve_place(const syntax::Ast& name, const syntax::Ast* index);
  [[nodiscard]] model::Expr resolve_state(const std::string& name, const syntax::Position& where) const;
  void declare(const std::string& name, Array array, const syntax::Position& where);

  [[nodiscard]] model::Expr block(syntax::Cursor& cursor);
  [[nodiscard]] model::Expr step(syntax::Cursor& cursor);
  [[nodiscard]] model::Expr local(syntax::Cursor& cursor);

  std::map<std::string, Array, std::less<>> arrays_;
  std::vector<std::string> locals_; // The arrays that end with their block.
  Conditions locations_;            // P.loc
  Conditions labels_;
  Conditions bare_locations_; // loc, for every process that has one.
};

} // namespace formats::tchecker
