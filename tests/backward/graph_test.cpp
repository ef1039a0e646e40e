#include "backward/graph.hpp"

#include "backward/zeno.hpp"
#include "formats/tchecker.hpp"
#include "oracle/generator.hpp"
#include "oracle/regions.hpp"
#include "support/catch.hpp"

namespace {

using backward::NodeId;

struct Built {
  explicit Built(const std::string& body)
      : specification{formats::read_tchecker(
            syntax::make_source("test.tck", "system:s\nevent:e\nclock:1:x\nclock:1:y\nprocess:P\n" + body))},
        product{*specification.network, 1}, graph{product, {}, budget} {}

  [[nodiscard]] bool is_non_zeno() {
    return is_structurally_non_zeno(graph, backward::States(graph.topology().size(), backward::Part{1}), budget);
  }

  base::Budget budget;
  query::Specification specification;
  product::Product product;
  backward::Graph graph;
};

bool covers(const backward::Graph& graph, NodeId node, const oracle::Point& point) {
  return std::ranges::any_of(graph.covers()[graph.node(node).hull], [&](const dbm::Zone& zone) {
    return graph.hull(node).includes(zone) && std::ranges::all_of(zone.constraints(), [&](const dbm::Constraint& each) {
             return point.satisfies({graph.global(node, each)});
           });
  });
}

} // namespace

TEST_CASE("the graph has exactly the reachable discrete states, and covers their valuations") {
  int compared = 0;
  for (int seed = 0; seed < support::rounds(150); ++seed) {
    const oracle::Generator generator(seed);
    CAPTURE(seed, oracle::describe(generator.network()));
    const product::Product product{generator.network(), 1};
    base::Budget budget;
    const backward::Graph graph{product, {}, budget};
    product::StateTable nodes{product.layout().words()};
    for (const NodeId node : graph.topology().nodes()) {
      nodes.insert(graph.state(node));
    }
    oracle::Regions regions{product, generator.network().clocks.size(), {}};
    std::vector<oracle::Point> origins;
    for (const auto& state : product.initial_states()) {
      origins.push_back(regions.origin(state));
    }
    std::set<product::StateId> reached;
    bool all_covered = true;
    for (const oracle::Region& region : regions.graph(origins).regions) {
      const auto node = nodes.find(regions.state(region.point));
      all_covered = all_covered && node && covers(graph, static_cast<NodeId>(*node), region.point);
      reached.insert(region.point.state);
      ++compared;
    }
    CHECK(all_covered);
    CHECK(reached.size() == nodes.size());
  }
  CHECK(compared > 1000);
}

TEST_CASE("a node has only the clocks that are read before they are set") {
  const Built built{"location:P:A{initial:}\nlocation:P:B{}\nlocation:P:C{invariant:y<=4}\n"
                    "edge:P:A:B:e{do:x=0}\nedge:P:B:C:e{do:y=x}\n"};
  std::vector<std::size_t> live;
  for (const NodeId node : built.graph.topology().nodes()) {
    live.push_back(base::index(built.graph.clocks(node).back()));
    CHECK(built.graph.clocks(node).size() <= 2);
  }
  CHECK(live == std::vector<std::size_t>{0, 1, 2});
}

TEST_CASE("a loop is non-Zeno if it sets a clock and waits for it") {
  const std::string two = "location:P:A{initial:}\nlocation:P:B{}\n";
  CHECK(Built{two + "edge:P:A:B:e{do:x=0}\nedge:P:B:A:e{provided:x>=1}\n"}.is_non_zeno());
  CHECK(Built{two + "edge:P:A:A:e{provided:x>2 : do:x=1}\nedge:P:A:B:e\n"}.is_non_zeno());
  CHECK_FALSE(Built{two + "edge:P:A:A:e{provided:x>0 : do:x=0}\n"}.is_non_zeno());
  CHECK_FALSE(Built{two + "edge:P:A:A:e{provided:x>=1 : do:x=1}\n"}.is_non_zeno());
  CHECK_FALSE(Built{two + "edge:P:A:A:e{provided:x>=1 : do:x=y}\n"}.is_non_zeno());
  CHECK_FALSE(Built{two + "edge:P:A:B:e{do:x=0}\nedge:P:A:B:e\nedge:P:B:A:e{provided:x>=1}\n"}.is_non_zeno());
}
