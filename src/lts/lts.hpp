// Labelled transition systems, without time.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lts {

// Plain numbers, since every algorithm here is arithmetic on arrays of them.
using State = std::uint32_t;
using Label = std::uint32_t;

constexpr Label tau = 0;
constexpr State no_state = std::numeric_limits<State>::max();

// The label of the passage of time in a quotient.
constexpr std::string_view delay_name = "delay";

struct Transition {
  State source = 0;
  Label label = tau;
  State target = 0;
};

struct Arc {
  Label label = tau;
  State target = 0;

  [[nodiscard]] std::uint64_t key() const { return std::uint64_t{label} << 32U | target; }
  friend bool operator==(Arc a, Arc b) { return a.key() == b.key(); }
  friend auto operator<=>(Arc a, Arc b) { return a.key() <=> b.key(); }
};

// Invariant: the arcs of a state are sorted and distinct, so its internal ones come first.
class Graph {
public:
  Graph() = default;
  Graph(std::size_t states, std::span<const Transition> transitions);

  // Appends a state with these arcs, which it sorts.
  void add_state(std::vector<Arc>& arcs);

  [[nodiscard]] State states() const { return static_cast<State>(starts_.size() - 1); }
  [[nodiscard]] std::size_t transitions() const { return arcs_.size(); }

  [[nodiscard]] std::span<const Arc> arcs(State state) const {
    return {arcs_.data() + starts_[state], arcs_.data() + starts_[state + 1]};
  }
  [[nodiscard]] std::span<const Arc> arcs(State state, Label label) const;

  [[nodiscard]] Graph reversed() const;

private:
  template <class ForEach>
  void fill(std::size_t states, std::size_t transitions, const ForEach& for_each);

  std::vector<std::uint32_t> starts_{0};
  std::vector<Arc> arcs_;
};

// Numbers label names.
class Alphabet {
public:
  // How the internal action is spelled. Any other name, "tau" or "i" too, is visible.
  explicit Alphabet(std::string internal) { add(std::move(internal)); }
  Alphabet() : Alphabet{"tau"} {}

  Label add(std::string name);
  [[nodiscard]] const std::string& operator[](Label label) const { return names_[label]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, Label> labels_;
};

struct Lts {
  Alphabet alphabet;
  Graph graph;
  State initial = 0;
};

// A graph whose states stand for those of another.
struct Image {
  Graph graph;
  std::vector<State> of; // For each original state; no_state if nothing stands for it.
};

enum class InternalLoops : std::uint8_t { Keep, Drop };

// Merges the states that have one number in `blocks`. Requires numbers without gaps.
[[nodiscard]] Image merge(const Graph& graph, std::vector<State> blocks, InternalLoops loops);

// What `root` reaches, numbered breadth first from 0.
[[nodiscard]] Image reachable(const Graph& graph, State root);

// Merges each cycle of internal steps into one state. Afterwards every internal step goes to a lower number.
[[nodiscard]] Image merge_internal_cycles(const Graph& graph);

// Replaces each label l by labels[l].
[[nodiscard]] Graph relabel(const Graph& graph, std::span<const Label> labels);

// Sorts, and removes repeats.
template <class T>
void make_set(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace lts
