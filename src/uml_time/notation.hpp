// The grammar of labels, actions and types, which PlantUML and XMI share. Everything here throws syntax::InputError.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time {

// trigger, trigger [guard] / action; action
struct Label {
  std::vector<Trigger> triggers;
  Guard guard;
  Actions effect;
};

[[nodiscard]] Name parse_name(syntax::Cursor& cursor, std::string_view what);
[[nodiscard]] Interval parse_interval(syntax::Cursor& cursor);
// Such as `uint8`; nothing for any other name.
[[nodiscard]] std::optional<Type> c_integer(const Name& name);
// An expression, or a list in braces.
[[nodiscard]] syntax::Ast parse_initial(syntax::Cursor& cursor);
// A name that is neither built in nor an enumeration is taken for a class, and not checked.
[[nodiscard]] Type parse_type(syntax::Cursor& cursor, const Design& design);
// The name before the = in {queue = 8}.
[[nodiscard]] Name parse_property(syntax::Cursor& cursor, const std::vector<std::string>& known);
// {latency = 1ms..3ms, lossy}
void parse_link_properties(syntax::Cursor& cursor, Link& link);

// These read the whole text. A line break may stand for the semicolon between two actions.
[[nodiscard]] Interval parse_interval(const syntax::Slice& text);
[[nodiscard]] Guard parse_guard(const syntax::Slice& text);
[[nodiscard]] Actions parse_actions(const syntax::Slice& text);
[[nodiscard]] Label parse_label(const syntax::Slice& text);

// Gives a constant another value. `definition` is NAME=VALUE.
void define(Design& design, const std::string& definition);

[[nodiscard]] syntax::Ast integer_literal(std::int64_t value, const syntax::Position& where);

} // namespace uml_time
