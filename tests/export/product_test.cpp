#include "base/errors.hpp"
#include "export/round_trip.hpp"
#include "lts/compare.hpp"
#include "oracle/generator.hpp"
#include "product/compose.hpp"
#include "product/flatten.hpp"
#include "quotient/quotient.hpp"
#include "verify/load.hpp"

namespace {

model::Network read(const std::string& name, const std::string& text) {
  return *formats::read_tchecker(syntax::make_source(name, text)).network;
}

lts::Lts quotient_of(const model::Network& network) {
  base::Budget budget;
  lts::Hiding nothing;
  return quotient::build(network, {}, nothing, budget).system;
}

bool are_bisimilar(const model::Network& first, const model::Network& second) {
  base::Budget budget;
  return !lts::compare(quotient_of(first), quotient_of(second), {}, budget);
}

model::Network product_of(const model::Network& network) {
  base::Budget budget;
  std::vector<std::string> remarks;
  const model::Network lowered = formats::lower_for_tchecker(network, remarks);
  return read("product.tck", formats::write_tchecker(product::flatten(lowered, std::nullopt, budget)).model);
}

const std::string sender = "system:s\nevent:go\nevent:own\nclock:1:x\nint:1:0:1:0:n\nprocess:S\n"
                           "location:S:a{initial: : invariant: x <= 2}\nlocation:S:b\n"
                           "edge:S:a:b:go{provided: x >= 1 : do: n = 1}\nedge:S:b:a:own{do: x = 0}\n";
const std::string receiver = "process:R\nlocation:R:c{initial:}\nlocation:R:d\n"
                             "edge:R:c:d:go{do: y = 0}\nedge:R:d:c:tau{provided: y > 3}\n";
const std::string receiver_head = "system:r\nevent:go\nevent:tau\nclock:1:y\n";

std::string clash(const std::string& other) {
  std::vector<syntax::Diagnostic> warnings;
  try {
    static_cast<void>(product::compose({read("s.tck", sender), read("r.tck", other)}, warnings));
  } catch (const syntax::InputError& error) {
    return error.diagnostic().where.to_string() + ": " + error.diagnostic().message;
  }
  return warnings.empty() ? "" : warnings.front().message;
}

} // namespace

TEST_CASE("a product has the quotient of its network") {
  int compared = 0;
  for (int seed = 0; seed < support::rounds(80); ++seed) {
    // Urgent synchronisations and copies of clocks add steps or have no finite quotient.
    oracle::Generator generator(seed,
                                {.clock_copies = false, .priorities = false, .faults = false, .transient = false});
    const model::Network& network = generator.network();
    CAPTURE(seed, oracle::describe(network));
    std::vector<std::string> remarks;
    try {
      if (formats::lower_for_tchecker(network, remarks).processes.size() == network.processes.size()) {
        REQUIRE(are_bisimilar(network, product_of(network)));
        ++compared;
      }
    } catch (const base::Unsupported&) {
      continue;
    }
  }
  CHECK(compared > 40);
}

TEST_CASE("files synchronise on the events that they share") {
  std::vector<syntax::Diagnostic> warnings;
  const model::Network whole = read("w.tck", sender + "event:tau\nclock:1:y\n" + receiver + "sync:S@go:R@go\n");
  const model::Network composed =
      product::compose({read("s.tck", sender), read("r.tck", receiver_head + receiver)}, warnings);
  CHECK(warnings.empty());
  const model::Network flat = product_of(composed);
  CHECK(are_bisimilar(whole, flat));
  CHECK(flat.processes.size() == 1);
  CHECK(flat.processes.front().locations.front().labels == std::vector<std::string>{"R.c", "S.a"});
}

TEST_CASE("clashing declarations are both named") {
  CHECK(clash(receiver_head + "int:1:0:2:0:n\n" + receiver) == "r.tck:5:1: 'n' is declared differently at s.tck:5:1");
  CHECK(clash(receiver_head + "clock:1:n\n" + receiver) == "r.tck:5:1: 'n' is declared differently at s.tck:5:1");
  CHECK(clash(sender) == "r.tck:6:1: the process 'S' is also declared at s.tck:6:1");
  CHECK(clash(receiver_head + "clock:1:x\n" + receiver) == "'x' is shared with the declaration at s.tck:4:1");
}

TEST_CASE("the crossing's gate is lowered and raised in turn") {
  const query::Specification crossing = verify::load("examples/crossing.puml");
  base::Budget budget;
  lts::Hiding hiding{{}, {"gate.lower,gate.raise"}};
  const quotient::Quotient classes = quotient::build(*crossing.network, {}, hiding, budget);
  const lts::Lts system = minimise(classes, lts::Relation::Branching, budget).system;
  REQUIRE(system.graph.transitions() == 2);
  CHECK(system.alphabet[system.graph.arcs(0).front().label] == "gate.lower");
  CHECK(system.alphabet[system.graph.arcs(1).front().label] == "gate.raise");
}
