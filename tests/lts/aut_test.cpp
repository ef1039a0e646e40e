#include "lts/aut.hpp"
#include "lts/hiding.hpp"
#include "support/catch.hpp"

namespace {

std::vector<syntax::Diagnostic> warnings_of(const std::string& text) {
  std::vector<syntax::Diagnostic> warnings;
  static_cast<void>(lts::read_aut(syntax::make_source("x.aut", text), warnings));
  return warnings;
}

lts::Lts read(const std::string& text) {
  std::vector<syntax::Diagnostic> warnings;
  return lts::read_aut(syntax::make_source("x.aut", text), warnings);
}

std::string error_of(const std::string& text) {
  try {
    read(text);
  } catch (const syntax::InputError& error) {
    return error.diagnostic().where.to_string() + ": " + error.diagnostic().message;
  }
  return "no error";
}

} // namespace

TEST_CASE("spacing, quotes, line ends and repeats do not matter") {
  const std::string clean = "des (1, 2, 2)\n(0, \"i\", 1)\n(1, \"a b\", 0)\n";
  CHECK(write_aut(read(clean)) == clean);
  CHECK(write_aut(read("\xEF\xBB\xBF\r\n des(1,3\t,2)  \r\n\r\n( 1 , a b , 0 )\r\n(0,i,1)\r\n(0,\"tau\",1)")) == clean);
}

TEST_CASE("labels pass through reading, hiding and writing unchanged", "[pitfall]") {
  const std::string kept = "(0, \"f(1, 2) | then, \"more\" \\ \xC3\xA9\xFF \", 1)\n";
  lts::Lts system = read("des (0, 2, 2)\n(0, \"g(1, 2)\", 0)\n" + kept);
  lts::Hiding{{"g"}, {}}.apply(system);
  CHECK(write_aut(system) == "des (0, 2, 2)\n(0, \"tau\", 0)\n" + kept);
}

TEST_CASE("a malformed file gets a place and a cause") {
  CHECK(error_of("") == "x.aut:1:1: expected 'des'");
  CHECK(error_of("des (0, 1)") == "x.aut:1:10: expected ','");
  CHECK(error_of("des (2, 0, 2)") == "x.aut:1:6: there is no state 2: the header declares 2 states");
  CHECK(error_of("des (0, 2, 2)\n(0, a, 1)") == "x.aut:1:9: the header declares 2 transitions, but the file has 1");
  CHECK(error_of("des (0, 1, 2)\n(0, a, 2)") == "x.aut:2:8: there is no state 2: the header declares 2 states");
  CHECK(error_of("des (0, 1, 2)\n(0, \"a, 1)") == "x.aut:2:5: expected a closing quote before the target state");
  CHECK(error_of("des (0, 1, 2)\n(0, 1)") == "x.aut:2:5: expected a label and a target state");
  CHECK(error_of("des (0, 1, 2)\n(-1, a, 1)") == "x.aut:2:2: expected the source state");
  CHECK(error_of("des (0, 1, 2)\n(0, a, 1) x") == "x.aut:2:11: expected the end of the line");
  CHECK(error_of("des (0, 0, 4294967296)") == "x.aut:1:12: the number of states is 2^32 or more");
  CHECK(error_of("des (0 1/2 1, 0, 2)") == "x.aut:1:8: probabilistic transition systems are not supported");
  CHECK(warnings_of("des (0, 0, 2)\n(0, a, 1)").size() == 1);
}

TEST_CASE("large state numbers take no memory") {
  CHECK(write_aut(read("des (4000000000, 1, 4000000001)\n(4000000000, a, 7)")) == "des (1, 1, 2)\n(1, \"a\", 0)\n");
}

TEST_CASE("patterns hide names, parts and whole actions") {
  lts::Hiding hide{{"a,c*x", "G", "p|q", "f(1, 2)", "snd"}, {}};
  CHECK(hide.apply("a") == "tau");
  CHECK(hide.apply("ab") == "ab");
  CHECK(hide.apply("a|b|cux") == "b");
  CHECK(hide.apply("G !TRUE") == "tau");
  CHECK(hide.apply("p|q") == "tau");
  CHECK(hide.apply("f(1, 2)|f(a|a)|send") == "f(a|a)|send");
  CHECK(hide.unused_patterns() == std::vector<std::string>{"no action matches 'snd'; did you mean 'send'?"});

  lts::Lts system = read("des (0, 3, 1)\n(0, delay, 0)\n(0, gate.up|b, 0)\n(0, gate.down, 0)");
  lts::Hiding{{"*.down"}, {"gate.*"}}.apply(system);
  CHECK(write_aut(system) == "des (0, 3, 1)\n(0, \"tau\", 0)\n(0, \"delay\", 0)\n(0, \"gate.up\", 0)\n");
}

TEST_CASE("labels stay text in a drawing") {
  CHECK(write_dot(read("des (0, 1, 1)\n(0, \"a\"]; \\N &lt;\", 0)")).find(R"([label="a\"]; \\N &amp;lt;"];)") !=
        std::string::npos);
}
