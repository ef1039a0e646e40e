#include <string>

#include "support/catch.hpp"
#include "syntax/expression.hpp"
#include "syntax/xml.hpp"

namespace {

using namespace syntax;
using Kind = Ast::Kind;

Ast parse(const std::string& text, const Dialect& dialect = uppaal_dialect) {
  return parse_expression(whole(make_source("t", text)), dialect);
}

// Brackets around each node that has operands.
std::string grouping(const Ast& ast) {
  if (ast.operands.empty()) {
    return ast.text.empty() ? ast.number.to_string() : ast.text;
  }
  std::string text;
  for (const Ast& operand : ast.operands) {
    text += (text.empty() ? "(" : " ") + grouping(operand);
  }
  return text + ")";
}

template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) {
    result += text;
  }
  return result;
}

} // namespace

TEST_CASE("operators group as in C") {
  CHECK(grouping(parse("a = b = c ? d : e ? f : g")) == "(a (b (c d (e f g))))");
  CHECK(grouping(parse("a or b and c | d ^ e & f == g < h <? i << j + k * l")) ==
        "(a (b (c (d (e (f (g (h (i (j (k l)))))))))))");
  CHECK(grouping(parse("a / b / c")) == "((a b) c)");
  CHECK(grouping(parse("a imply b imply c")) == "((a b) c)");
  CHECK(grouping(parse("not a == b")) == "((a) b)");
  CHECK(grouping(parse("a && sum (i : T) b <= 1")) == "(a (T (b 1)))");
  CHECK(grouping(parse("x-->0")) == "((x 1) 0)");
}

TEST_CASE("TChecker's own operators") {
  CHECK(grouping(parse("!a.b == c && d", tchecker_dialect)) == "(((a.b c)) d)");
  CHECK(grouping(parse("1 < x <= 2", tchecker_dialect)) == "((1 x) (x 2))");
  CHECK(grouping(parse("(if a then 1 else 2) * and", tchecker_dialect)) == "((a 1 2) and)");
  CHECK(grouping(parse("a--1", tchecker_dialect)) == "(a ((1)))");
}

TEST_CASE("durations and ranges") {
  const auto seconds = [](const std::string& text) { return parse(text, uml_dialect).number.to_string(); };
  CHECK(seconds("1.5ms") == "0.0015");
  CHECK(seconds("1/3 s") == "1/3");
  CHECK(seconds("1/2ms") == "0.0005");
  CHECK(seconds("2min") == "120");
  CHECK(seconds("25e-1 µs") == "0.0000025");
  CHECK(seconds("0x1F") == "31");
  CHECK(grouping(parse("f(1..2.5, 3ms..*)", uml_dialect)) == "(f (1 2.5) (3ms *))");
}

TEST_CASE("errors say where, in characters") {
  CHECK(error_of([] { parse("größe +\r\n 温度 ≤ )"); }) == "t:2:7: expected an expression, but found ')'");
  CHECK(error_of([] { parse("a /* b"); }) == "t:1:3: this comment never ends; close it with */");
  CHECK(error_of([] { parse("a + \xFF"); }).starts_with("t:1:5: unexpected byte 0xFF"));
  CHECK(error_of([] { parse("9223372036854775808"); }).ends_with("does not fit in 64 bits"));
}

TEST_CASE("depth is limited, and length is not") {
  for (const std::string& text : {repeated("(", 9000), repeated("!", 9000), "a" + repeated("*a", 9000),
                                  "a" + repeated("[0]", 9000), repeated("a = ", 9000), repeated("f(", 9000)}) {
    CHECK(error_of([&] { parse(text); }).find("deeper than the limit") != std::string::npos);
  }
  CHECK(parse(repeated("(", 390) + "a" + repeated(")", 390)).kind == Kind::Name);
  CHECK(parse("a" + repeated(" || b && c - 1 + d", 9000)).height == 5);
}

TEST_CASE("XML text keeps its place through references, CDATA and CRLF") {
  const XmlDocument document{make_source("x", "<a k='&#x41;&amp;'>\r\n<b>x &lt;\r\n&#246;<![CDATA[&lt;]]> y</b></a>")};
  const XmlElement inner = document.root().child("b");
  const Slice text = inner.text();
  CHECK(document.root().attribute("k") == "A&");
  CHECK(document.root().located_attribute("k").sub(1).where.to_string() == "x:1:13");
  CHECK(inner.where().to_string() == "x:2:1");
  CHECK(text.text() == "x <\nö&lt; y");
  CHECK(text.sub(text.length - 1).where.to_string() == "x:3:24");
  CHECK(inner.child("none").text().length == 0);
}

TEST_CASE("XML in the encoding that it declares") {
  const auto text_of = [](const std::string& bytes) {
    return std::string{XmlDocument{make_source("x", bytes)}.root().text().text()};
  };
  CHECK(text_of("<?xml version='1.0' encoding='windows-1252'?><a>\x80\xE9</a>") == "€é");
  std::string wide = "\xFF\xFE";
  for (const char c : std::string{"<a>\xE9</a>"}) {
    wide += {c, '\0'};
  }
  CHECK(text_of(wide) == "é");
  CHECK(error_of([&] {
          text_of("<?xml version='1.0' encoding='nonsense'?><a/>");
        }).starts_with("x:1:1: unknown encoding"));
  CHECK(error_of([&] { text_of("<a>\n<b></a>"); }).starts_with("x:2:"));
  CHECK(error_of([&] { text_of(repeated("<a>", 9000) + repeated("</a>", 9000)); }).find("deeper") != std::string::npos);
}
