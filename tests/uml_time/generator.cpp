#include "uml_time/generator.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "support/random.hpp"

namespace interpreter {
namespace {

using fmt::format;
using Words = std::vector<std::string>;

class Generator {
public:
  explicit Generator(std::uint64_t seed) : random_{seed} {}

  std::string design() {
    objects_ = random_.pick(std::array{1, 1, 2, 2, 2, 3});
    // Priorities and clocks make strict tests of time, which whole units match only if nothing happens between them.
    exact_ = percent(25);
    threaded_ = objects_ > 1 && percent(35);
    std::string text = "@startuml system\nenum Mode {\n  Off\n  On\n}\n";
    for (int i = 0; i < objects_; ++i) {
      text += format("class C{} {{\n  n : int[0..2] = {}\n  log : int[0..8]\n  mode : Mode\n  t : clock\n"
                     "  put(v : int[0..2])\n  {{queue = {}}}\n}}\n",
                     i, between(0, 1), between(1, 3));
      text += format("object \"o{0} : C{0}\" as o{0} {{\n", i);
      if (threaded_ && percent(85)) {
        text += exact_ ? format("  thread = cpu\n  priority = {}\n", between(1, 2)) : "  thread = cpu\n";
      }
      text += "}\n";
      const std::string latency = "latency = " + interval(0);
      const std::string link =
          random_.pick(Words{"", "", "", "{lossy}", "{" + latency + "}", "{" + latency + ", lossy}"});
      direct_.push_back(link.empty());
      text += objects_ > 1 ? format("o{} --> o{} : peer {}\n", i, (i + 1) % objects_, link) : "";
    }
    text += "@enduml\n";
    for (self_ = 0; self_ < objects_; ++self_) {
      text += format("@startuml C{}\n{}@enduml\n", self_, machine());
    }
    return text;
  }

private:
  struct State {
    std::string name;
    std::vector<int> path; // The regions around it, outermost first.
    std::vector<int> regions;
  };

  bool percent(int chance) { return random_.percent(chance); }
  int between(int low, int high) { return random_.between(low, high); }

  std::string interval(int least) {
    const int lower = between(least, 3);
    return exact_ || percent(50) ? std::to_string(lower) : format("{}..{}", lower, lower + between(1, 2));
  }

  std::string condition() {
    const int bound = between(0, 2);
    if (exact_ && percent(25)) {
      return format("t >= {}", bound + 1);
    }
    return format("{} {} {}", objects_ > 1 && percent(20) ? "peer.n" : "n",
                  random_.pick(std::array{"==", "!=", "<", ">="}), bound) +
           (percent(15) ? " || mode == On" : "");
  }

  std::string action(bool may_wait) {
    const int kind = between(0, 19);
    const bool has_peer = objects_ > 1;
    if (kind < 6) {
      return format("log = (log * 3 + {}) % 9", between(1, 2));
    }
    if (kind < 11) {
      return random_.pick(Words{"n = (n + 1) % 3", "n = 2 - n", "n = any(0..1)", "mode = mode == On ? Off : On",
                                "t = 0", "if (n < 2) { n++ } else { n = 0 }", has_peer ? "peer.n = n" : "n = 1",
                                percent(20) ? "n += 1" : "n = 0"});
    }
    if (kind < 15) {
      return format("send {}.{}", has_peer && percent(80) ? "peer" : "self", percent(70) ? "ping" : "put(n)");
    }
    if (may_wait && kind < 17 && has_peer && direct_[static_cast<std::size_t>(self_)]) {
      return random_.pick(Words{"call peer.ping()", "n = call peer.put(n)"});
    }
    return may_wait ? format("takes({})", interval(0)) : "n = 2";
  }

  std::string actions(bool may_wait) {
    std::string text = action(may_wait);
    while (percent(30)) {
      text += "; " + action(may_wait);
    }
    return text;
  }

  std::string effect(bool may_wait = true) { return percent(55) ? " / " + actions(may_wait) : ""; }

  std::string trigger() {
    const int kind = between(0, 19);
    if (kind < 7) {
      return format("after({})", !exact_ && percent(15) ? "1..*" : interval(percent(10) ? 0 : 1));
    }
    if (kind < 9) {
      return format("every({})", interval(1));
    }
    if (kind < 11) {
      return percent(40) ? format("at({})", between(0, 4)) : format("when({})", condition());
    }
    return kind < 17 || exact_ ? "ping" : "go";
  }

  std::string label(bool may_complete) {
    if (percent(8)) {
      return format("put(v) [v != {}] / n = v; return 2 - v{}", between(0, 2), percent(30) ? "; " + action(true) : "");
    }
    std::string text = may_complete && percent(20) ? "" : trigger();
    if (const std::string second = trigger(); !text.empty() && second != text && percent(10)) {
      text += ", " + second;
    }
    text += percent(25) ? " [" + condition() + "]" : "";
    return text + effect();
  }

  std::string fresh(std::string_view stem) { return format("{}{}", stem, ++names_); }

  // Whether both can be the ends of an arrow: they do not lie in different regions of one state.
  bool joinable(const State& a, const State& b) const {
    const auto [first, second] = std::ranges::mismatch(a.path, b.path);
    return first == a.path.end() || second == b.path.end() || std::ranges::none_of(states_, [&](const State& s) {
             return std::ranges::count(s.regions, *first) > 0 && std::ranges::count(s.regions, *second) > 0;
           });
  }

  State any_state(const auto& fits) {
    std::vector<State> fitting;
    std::ranges::copy_if(states_, std::back_inserter(fitting), fits);
    return random_.pick(fitting);
  }

  State in_region(int region) {
    return any_state([&](const State& s) { return s.path.back() == region; });
  }

  std::string target_for(const State& source) {
    const bool near = percent(60);
    const State target = any_state([&](const State& s) { return near ? s.path == source.path : joinable(source, s); });
    return target.name + (target.regions.size() == 1 && percent(40) ? random_.pick(Words{"[H]", "[H*]"}) : "");
  }

  // Lays out the states of a region. Its text has a gap "@number@" for the lines that must stand inside it.
  std::string region(std::vector<int> path) {
    path.push_back(static_cast<int>(inside_.size()));
    inside_.emplace_back();
    std::string text;
    const int count = between(path.size() == 1 ? 2 : 1, objects_ == 1 ? 3 : 2);
    for (int i = 0; i < count; ++i) {
      State state{fresh("S"), path};
      text += "state " + state.name + (percent(12) ? " <<idle>>" : percent(4) ? " <<invalid>>" : "");
      if (path.size() < 3 && percent(70 / (objects_ * static_cast<int>(path.size()) + 1))) {
        for (int left = percent(45) ? 2 : 1; left > 0; --left) {
          text += state.regions.empty() ? " {\n" : "--\n";
          state.regions.push_back(static_cast<int>(inside_.size()));
          text += region(path);
        }
        text += "}";
      }
      text += i == 0 ? format("\n[*] --> {} :{}\n", state.name, percent(30) ? effect(!threaded_) : "") : "\n";
      states_.push_back(state);
    }
    return text + format("@{}@", path.back());
  }

  std::string& inside(int region) { return inside_[static_cast<std::size_t>(region)]; }

  std::string pseudostate(int region, std::string_view kind) {
    std::string name = fresh("p");
    inside(region) += format("state {} <<{}>>\n", name, kind);
    return name;
  }

  std::string arrow(const State& source) {
    const int here = source.path.back();
    if (percent(8)) {
      inside(here) += format("{} --> [*] : {}\n", source.name, label(true));
      return "";
    }
    if (percent(82)) {
      const std::string target = target_for(source);
      return format("{} --> {} : {}\n", source.name, target, label(true));
    }
    const std::string middle = pseudostate(here, percent(60) ? "choice" : "junction");
    std::string text = format("{} --> {} : {}{}\n", source.name, middle, trigger(), effect());
    for (const std::string& guard : {condition(), percent(85) ? "else" : condition()}) {
      text += format("{} --> {} : [{}]{}\n", middle, target_for(source), guard, effect());
    }
    return text;
  }

  std::string composite_arrows(const State& state) {
    const int outer = state.path.back();
    const int inner = random_.pick(state.regions);
    std::string text;
    if (percent(25)) {
      const std::string entry = pseudostate(inner, "entryPoint");
      text += format("{} --> {} : {}\n", in_region(outer).name, entry, trigger());
      text += format("{} --> {} :{}\n", entry, in_region(inner).name, effect());
    }
    if (percent(25)) {
      const std::string exit = pseudostate(inner, "exitPoint");
      text += format("{} --> {} : {}\n", in_region(inner).name, exit, label(true));
      text += format("{} --> {} :{}\n", exit, in_region(outer).name, effect());
    }
    if (percent(20)) {
      text += format("{} --> {} : {} [true]{}\n", state.name, in_region(inner).name, trigger(), effect());
    }
    if (state.regions.size() == 1 && percent(25)) {
      inside(inner) += format("{} --> {} :{}\n", percent(50) ? "[H]" : "[H*]", in_region(inner).name, effect());
    }
    if (state.regions.size() == 2 && percent(40)) {
      const std::string fork = pseudostate(outer, "fork");
      const std::string join = pseudostate(outer, "join");
      text += format("{} --> {} : {}\n", in_region(outer).name, fork, label(true));
      text += format("{} --> {} :{}\n", join, in_region(outer).name, effect());
      for (const int branch : state.regions) {
        text += format("{} --> {}\n", fork, in_region(branch).name);
        text += format("{} --> {}\n", in_region(branch).name, join);
      }
    }
    return text;
  }

  std::string machine() {
    states_.clear();
    inside_.clear();
    std::string text = region({});
    for (const State& state : states_) {
      for (int left = between(1, 2); left > 0; --left) {
        text += arrow(state);
      }
      // The start does not wait for a thread.
      text += percent(25) ? format("{} : entry / {}\n", state.name, actions(!threaded_)) : "";
      text += percent(25) ? format("{} : exit / {}\n", state.name, actions(true)) : "";
      text += percent(10) ? format("{} : do / takes({})\n", state.name, interval(0)) : "";
      text += percent(20) ? format("{} : {} / {}\n", state.name, trigger(), actions(true)) : "";
      text += percent(15)
                  ? format("{} : {} / defer\n", state.name, random_.pick(Words{"ping", "put", exact_ ? "ping" : "go"}))
                  : "";
      text += state.regions.empty() ? "" : composite_arrows(state);
    }
    for (std::size_t i = 0; i < inside_.size(); ++i) {
      const std::string gap = format("@{}@", i);
      text.replace(text.find(gap), gap.size(), inside_[i]);
    }
    text += format("{} : ping, put / ignore\n", states_.front().name);
    // A signal that nothing sends is an input, which may arrive between whole units.
    return text + (exact_ ? "state Unused\nUnused : entry / send self.ping; send self.put(0)\n" : "");
  }

  support::Random random_;
  int objects_ = 1;
  int self_ = 0;
  int names_ = 0;
  bool exact_ = false;
  bool threaded_ = false;
  std::vector<bool> direct_; // Whether each object's link can carry calls.
  std::vector<State> states_;
  Words inside_;
};

} // namespace

std::string random_design(std::uint64_t seed) {
  return Generator{seed}.design();
}

} // namespace interpreter
