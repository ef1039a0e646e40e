#include "report/vcd.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "evidence/exact.hpp"
#include "report/layout.hpp"
#include "report/story.hpp"
#include "report/version.hpp"

namespace report {
namespace {

using evidence::Exact;

// The format is a list of words, of which those that start with $ are keywords.
std::string without_keywords(std::string_view text) {
  std::string line = one_line(text);
  std::ranges::replace(line, '$', '_');
  return line;
}

std::string word(std::string_view text) {
  std::string result = without_keywords(text);
  std::ranges::replace_if(result, [](char letter) { return letter == ' ' || letter == '\\'; }, '_');
  return result.empty() ? "-" : result;
}

// Viewers would take brackets for a choice of bits.
std::string identifier(std::string_view name) {
  std::string result = word(name);
  std::ranges::replace(result, '[', '(');
  std::ranges::replace(result, ']', ')');
  return result;
}

struct Scale {
  std::size_t decimals = 0;
  Exact ticks_per_unit = 1;
  bool exact = true;
};

// Viewers count ticks in 64 bits.
Scale scale_for(const std::vector<Exact>& times) {
  constexpr std::size_t femtoseconds = 15;
  constexpr std::int64_t most_ticks = std::int64_t{1} << 62U;
  for (Scale scale;; ++scale.decimals, scale.ticks_per_unit = scale.ticks_per_unit * 10) {
    scale.exact = std::ranges::all_of(times, [&](const Exact& time) {
      const Exact ticks = time * scale.ticks_per_unit;
      return ticks.floor() == ticks;
    });
    if (scale.exact || scale.decimals == femtoseconds || times.back() * scale.ticks_per_unit * 10 > most_ticks) {
      return scale;
    }
  }
}

std::string timescale(std::size_t decimals) {
  constexpr std::array units{"s", "ms", "us", "ns", "ps", "fs"};
  constexpr std::array factors{1, 100, 10};
  return fmt::format("{} {}", factors.at(decimals % 3), units.at((decimals + 2) / 3));
}

class Signals {
public:
  // Declares the signal if it is new. Returns the line that gives it this value, if it has another.
  std::string set(const std::string& scope, std::string_view name, const std::string& value) {
    std::int64_t number = 0;
    const bool is_number = std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc{};
    if (value == "true" || value == "false") {
      return change(scope, name, "wire 1", value == "true" ? "1" : "0");
    }
    return is_number ? change(scope, name, "integer 64", fmt::format("b{:b} ", static_cast<std::uint64_t>(number)))
                     : set_text(scope, name, value);
  }

  std::string set_text(const std::string& scope, std::string_view name, const std::string& value) {
    return change(scope, name, "string 1", fmt::format("s{} ", word(value)));
  }

  [[nodiscard]] std::string declarations() const {
    std::string text;
    for (const auto& [scope, lines] : scopes_) {
      text += scope.empty() ? lines : fmt::format("$scope module {} $end\n{}$upscope $end\n", identifier(scope), lines);
    }
    return text;
  }

private:
  struct Signal {
    std::string code;
    std::string value;
  };

  std::string change(const std::string& scope, std::string_view name, std::string_view type, const std::string& value) {
    Signal& signal = signals_[fmt::format("{} {} {}", scope, name, type)];
    if (signal.code.empty()) {
      signal.code = fmt::format("v{}", signals_.size());
      scopes_[scope] += fmt::format("$var {} {} {} $end\n", type, signal.code, identifier(name));
    }
    return std::exchange(signal.value, value) == value ? "" : value + signal.code + "\n";
  }

  std::map<std::string, Signal> signals_;
  std::map<std::string, std::string> scopes_;
};

std::string changes_of(const model::Network& network, const evidence::Moment& moment, Signals& signals) {
  std::string text;
  for (const model::ActorId actor : network.outline.actors.ids()) {
    if (!network.outline.actors[actor].vertices.empty()) {
      text += signals.set_text(network.outline.actors[actor].name, "active", state_text(network, moment, actor));
    }
  }
  for (const evidence::Change& change : moment.changes) {
    const std::size_t dot = change.name.find('.');
    text += dot == std::string::npos
                ? signals.set("", change.name, change.value)
                : signals.set(change.name.substr(0, dot), change.name.substr(dot + 1), change.value);
  }
  return text;
}

} // namespace

std::string trace_vcd(const model::Network& network, const evidence::Trace& trace, std::string_view title) {
  std::vector<Exact> times;
  times.reserve(trace.moments.size());
  for (const evidence::Moment& moment : trace.moments) {
    times.push_back(Exact::parse(moment.time).value());
  }
  const Scale scale = scale_for(times);
  const Story story = tell(network, trace);

  Signals signals;
  std::string dump;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (i == 0 || times[i] != times[i - 1]) {
      dump += fmt::format("#{}\n", (times[i] * scale.ticks_per_unit).floor().to_string());
    }
    dump += changes_of(network, trace.moments[i], signals);
    dump += signals.set("trace", "step", std::to_string(i));
    if (story.loop_start) {
      dump += signals.set("trace", "in_loop", i >= story.loop_start ? "true" : "false");
    }
  }
  const std::string comment =
      join(std::array<std::string, 4>{std::string{title}, story.ending,
                                      network.in_seconds ? "" : "one time unit of the model is shown as 1 s",
                                      scale.exact ? "" : "times are rounded down to the time scale"},
           "; ");
  return fmt::format("$version gnomon {} $end\n$comment {} $end\n$timescale {} $end\n$scope module {} $end\n{}"
                     "$upscope $end\n$enddefinitions $end\n{}",
                     version(), without_keywords(comment), timescale(scale.decimals),
                     identifier(network.name.empty() ? "model" : network.name), signals.declarations(), dump);
}

} // namespace report
