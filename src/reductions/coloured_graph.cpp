#include "reductions/coloured_graph.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

// nauty's headers spell it as C does.
#define _Thread_local thread_local // NOLINT
#include <nausparse.h>

namespace reductions {
namespace {

// nauty's callback takes no argument of the caller's.
thread_local const std::function<void(const int*)>* on_generator = nullptr;

} // namespace

std::vector<Permutation> ColouredGraph::automorphisms(std::span<const Vertex> points,
                                                      std::span<const Vertex> fixed) const {
  const std::size_t size = colours.size();
  std::vector<int> degrees(size);
  for (const auto& [a, b] : links) {
    ++degrees[a];
    ++degrees[b];
  }
  std::vector<std::size_t> starts(size);
  std::exclusive_scan(degrees.begin(), degrees.end(), starts.begin(), std::size_t{0});
  std::vector<int> neighbours(2 * links.size());
  std::vector<std::size_t> next = starts;
  for (const auto& [a, b] : links) {
    neighbours[next[a]++] = static_cast<int>(b);
    neighbours[next[b]++] = static_cast<int>(a);
  }

  std::vector<Vertex> marks(size);
  for (const Vertex vertex : fixed) {
    marks[vertex] = vertex + 1;
  }
  const auto cell = [&](int vertex) { return std::tie(colours[vertex], marks[vertex]); };
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int vertex) { return std::pair{cell(vertex), vertex}; });
  std::vector<int> cell_goes_on(size);
  for (std::size_t i = 0; i + 1 < size; ++i) {
    cell_goes_on[i] = cell(order[i]) == cell(order[i + 1]) ? 1 : 0;
  }

  std::vector<std::uint32_t> numbers(size);
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    numbers[points[i]] = i;
  }
  std::vector<Permutation> generators;
  const std::function<void(const int*)> collect = [&](const int* image) {
    Permutation generator;
    for (const Vertex point : points) {
      generator.push_back(numbers[image[point]]);
    }
    if (!std::ranges::is_sorted(generator)) {
      generators.push_back(std::move(generator));
    }
  };

  sparsegraph sparse{};
  sparse.nv = static_cast<int>(size);
  sparse.nde = sparse.elen = neighbours.size();
  sparse.vlen = sparse.dlen = size;
  sparse.v = starts.data();
  sparse.d = degrees.data();
  sparse.e = neighbours.data();
  DEFAULTOPTIONS_SPARSEGRAPH(options);
  options.defaultptn = FALSE;
  options.userautomproc = [](int, int* image, int*, int, int, int) { (*on_generator)(image); };
  statsblk statistics;
  std::vector<int> orbits(size);
  on_generator = &collect;
  sparsenauty(&sparse, order.data(), cell_goes_on.data(), orbits.data(), &options, &statistics, nullptr);
  on_generator = nullptr;
  nauty_freedyn();
  nautil_freedyn();
  nausparse_freedyn();
  return generators;
}

} // namespace reductions
