// The outer forms of a query. Those of other tools are looked for only once a text has failed as one of ours, so that
// a model is free to have a process Pr or a variable `strategy`.
#include "query/parser.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "query/formula_builder.hpp"

namespace query {
namespace {

using syntax::Ast;
using syntax::Cursor;
using syntax::Token;
using syntax::TokenKind;

syntax::Dialect with_logic(syntax::Dialect dialect, syntax::Logic logic) {
  dialect.logic = logic;
  return dialect;
}

bool is_response(const Ast& ast) {
  return ast.kind == Ast::Kind::Call && ast.operands[0].is_name("response");
}

// Whether what follows `word:` is a query of its own, and not a list of values.
bool is_followed_by_query(Cursor cursor) {
  cursor.next();
  cursor.next();
  try {
    const Ast ast = syntax::parse_expression(cursor);
    return is_response(ast) || syntax::contains(ast, Ast::Kind::Temporal) || cursor.at(":") || cursor.at("{");
  } catch (const syntax::InputError&) {
    return false;
  }
}

// Whether the word before the colon belongs to the query, as in `sup: x` or `control: A<> p`.
bool is_keyword_with_colon(const Cursor& cursor) {
  if (cursor.at("control")) {
    return cursor.dialect().uppaal && cursor.peek(2).is("A");
  }
  return (cursor.at("sup") || cursor.at("inf") || cursor.at("bounds") || cursor.at("sat")) &&
         !is_followed_by_query(cursor);
}

// Takes `name:` if it is there. A name is words, numbers, dots and hyphens, or any text in quotes.
std::string take_name(Cursor& cursor) {
  const auto is_part = [](const Token& token) {
    return token.kind <= TokenKind::String || token.is("-") || token.is(".");
  };
  std::size_t length = 0;
  while (is_part(cursor.peek(length))) {
    ++length;
  }
  if (length == 0 || !cursor.peek(length).is(":") || (length == 1 && is_keyword_with_colon(cursor))) {
    return {};
  }
  const syntax::Position start = cursor.position();
  const std::string_view first = cursor.peek().text;
  cursor.rewind(cursor.mark() + length);
  std::string name{length == 1 ? first : cursor.since(start).text()};
  cursor.next();
  return name;
}

// What kind of query this is, if it is one of UPPAAL's that gnomon does not answer.
std::string foreign_form(Cursor cursor) {
  const Token first = cursor.peek();
  const Token second = cursor.peek(1);
  const auto is_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return first.is(word); });
  };
  const bool has_argument = second.is("[") || (second.is("(") && !cursor.peek(cursor.closing(1) + 1).is("."));
  if ((first.is("Pr") && has_argument) ||
      (first.is("simulate") && (second.is("[") || second.kind == TokenKind::Integer))) {
    return fmt::format("statistical queries ({})", first.text);
  }
  if ((is_any({"minE", "maxE", "minPr", "maxPr", "saveStrategy", "loadStrategy"}) && has_argument) ||
      (first.is("strategy") && second.kind == TokenKind::Name)) {
    return fmt::format("strategy queries ({})", first.text);
  }
  if (is_any({"bounds", "sat"}) && (second.is(":") || second.is("{"))) {
    return first.is("sat") ? "scenario queries (sat)" : "interval queries (bounds)";
  }
  while (!cursor.at_end()) {
    const Token token = cursor.next();
    if (first.is("E") && second.is("[") && (token.is("min") || token.is("max")) && cursor.at(":")) {
      return "statistical queries (E[...])";
    }
    if ((token.is("control") && cursor.at(":")) || (token.is("control_t") && cursor.at("*"))) {
      return "game queries (control)";
    }
    if (token.is("under") && cursor.peek().kind == TokenKind::Name && cursor.peek(1).kind == TokenKind::End) {
      return "queries under a strategy (under)";
    }
  }
  return {};
}

void parse_extremum(Cursor& cursor, FormulaBuilder& builder, Query& query) {
  query.kind = cursor.next().is("sup") ? Query::Kind::Supremum : Query::Kind::Infimum;
  if (cursor.accept("{")) {
    query.formula = builder.build(syntax::parse_expression(cursor));
    cursor.expect("}");
  }
  cursor.expect(":");
  do {
    query.measures.push_back(builder.measure(syntax::parse_expression(cursor)));
  } while (cursor.accept(","));
  cursor.expect_end();
}

void parse_body(Cursor cursor, const syntax::Slice& body, Vocabulary& vocabulary, Query& query) {
  FormulaBuilder builder{vocabulary};
  const Token& second = cursor.peek(1);
  if (cursor.at("LTL") && (second.kind <= TokenKind::String || second.is("(") || second.is("!"))) {
    const syntax::Slice rest = body.sub(second.offset - body.where.offset);
    builder.check_atoms(syntax::parse_expression(rest, with_logic(vocabulary.dialect(), syntax::Logic::Linear)));
    throw base::Unsupported{"LTL queries are not supported; many can be put in TCTL"};
  }
  if ((cursor.at("sup") || cursor.at("inf")) && (second.is("{") || second.is(":"))) {
    parse_extremum(cursor, builder, query);
  } else {
    const Ast ast = syntax::parse_expression(cursor);
    cursor.expect_end();
    if (!is_response(ast)) {
      query.formula = builder.build(ast);
      query.premises = builder.premises(ast);
    } else if (ast.operands.size() == 3) {
      query.kind = Query::Kind::Response;
      query.formula = builder.build(ast.operands[1]);
      query.answer = builder.build(ast.operands[2]);
    } else {
      throw syntax::InputError{ast.where, "response takes two formulas", "write response(request, answer)"};
    }
  }
  query.formula_clocks = builder.formula_clocks();
}

} // namespace

Query parse_query(const QueryText& text, Vocabulary& vocabulary) {
  const syntax::Slice all{text.where, text.length};
  Cursor cursor{all, with_logic(vocabulary.dialect(), syntax::Logic::Branching)};
  Query query{.name = text.name.empty() ? take_name(cursor) : text.name, .where = cursor.position()};
  const syntax::Slice body = all.sub(query.where.offset - text.where.offset);
  query.text = one_line(body);

  const model::TimeUnits units = *vocabulary.units();
  const bool in_seconds = vocabulary.network().in_seconds;
  const auto refused = [&](Query::Kind kind, std::string reason) {
    // A bad query must not settle whether the others need units.
    *vocabulary.units() = units;
    vocabulary.network().in_seconds = in_seconds;
    return Query{
        .kind = kind, .name = query.name, .text = query.text, .where = query.where, .reason = std::move(reason)};
  };
  try {
    parse_body(cursor, body, vocabulary, query);
    return query;
  } catch (const base::Unsupported& error) {
    return refused(Query::Kind::Unsupported, error.what());
  } catch (const syntax::InputError& error) {
    const std::string form = foreign_form(cursor);
    return form.empty() ? refused(Query::Kind::Malformed, error.what())
                        : refused(Query::Kind::Unsupported, form + " are not supported");
  }
}

model::Expr parse_predicate(const syntax::Slice& text, Vocabulary& vocabulary) {
  const Ast ast = syntax::parse_expression(text, with_logic(vocabulary.dialect(), syntax::Logic::Branching));
  const Formula formula = FormulaBuilder{vocabulary}.build(ast);
  if (formula.kind != Formula::Kind::State) {
    throw syntax::InputError{ast.where, "a condition on one state is needed here",
                             "leave out the temporal operators and `timelock`"};
  }
  return formula.predicate;
}

} // namespace query
