// A box for each process. Tables beside them list the data, the synchronisations and the functions.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/dot.hpp"
#include "formats/export/printer.hpp"

namespace formats {
namespace {

using writing::Expr;

// Left-justified.
std::string label(const std::string& lines) {
  std::string text;
  for (const auto line : std::views::split(std::string_view{lines}, '\n')) {
    if (!line.empty()) {
      const std::string quoted = base::dot_string({line.begin(), line.end()});
      // Graphviz has a limit on the length of one string.
      text += fmt::format("{}{}\\l\"", text.empty() ? "" : " + ", quoted.substr(0, quoted.size() - 1));
    }
  }
  return text.empty() ? "\"\"" : text;
}

class Artist {
public:
  explicit Artist(const model::Network& network) : network_{network} {}

  std::string draw() {
    out_ = fmt::format("digraph {} {{\n  node [shape=box, style=rounded];\n", base::dot_string(network_.name));
    std::ranges::for_each(network_.processes.ids(), [&](model::ProcessId id) { process(id); });
    table("data", data());
    table("rules", rules());
    for (const model::FunctionId id : network_.functions.ids()) {
      const model::Function& function = network_.functions[id];
      std::vector<std::string> parameters;
      parameters.reserve(function.parameters.size());
      for (const model::VariableId slot : function.parameters) {
        parameters.push_back(network_.variables[slot].name);
      }
      table(fmt::format("function{}", base::index(id)),
            fmt::format("{}({}) {{\n{}}}", function.name, fmt::join(parameters, ", "),
                        printer_.statements(function.body, 1)));
    }
    return out_ + "}\n";
  }

private:
  void table(const std::string& id, const std::string& lines) {
    out_ += lines.empty() ? "" : fmt::format("  {} [shape=note, style=solid, label={}];\n", id, label(lines));
  }

  [[nodiscard]] std::string data() const {
    std::string text;
    for (const model::Clock& clock : std::span{network_.clocks}.subspan(1)) {
      text += fmt::format("clock {}{}\n", clock.name,
                          model::is_true(clock.running) ? "" : ", runs while " + printer_.expression(clock.running));
    }
    for (const model::Variable& variable : network_.variables) {
      if (variable.storage != model::Storage::Scratch) {
        text += fmt::format("{} : {}..{} = {}\n", variable.name, variable.min, variable.max, variable.initial);
      }
    }
    return text;
  }

  [[nodiscard]] std::string rules() const {
    std::string text;
    for (const model::Sync& sync : network_.syncs) {
      text += sync.urgent ? "urgent sync" : "sync";
      for (const model::Partner& partner : sync.partners) {
        const std::string name = network_.processes[partner.process].name + "@" + network_.events[partner.event].name;
        text += partner.optional ? fmt::format(" [{}]", name) : " " + name;
      }
      text += sync.priority == 0 ? "\n" : fmt::format(", priority {}\n", sync.priority);
    }
    for (const Expr& invariant : network_.invariants) {
      text += fmt::format("invariant {}\n", printer_.expression(invariant));
    }
    for (const Expr& urgency : network_.urgencies) {
      text += fmt::format("urgent while {}\n", printer_.expression(urgency));
    }
    return text;
  }

  [[nodiscard]] std::string location_text(const model::Location& location) const {
    static constexpr std::array kinds{"", " (urgent)", " (committed)", " (transient)"};
    return fmt::format("{}{}\n{}\n{}", location.name, kinds.at(static_cast<std::size_t>(location.kind)),
                       model::is_true(location.invariant) ? "" : printer_.expression(location.invariant),
                       fmt::join(location.labels, ", "));
  }

  [[nodiscard]] std::string edge_text(const model::Edge& edge) const {
    std::string text = network_.events[edge.event].name;
    text += model::is_false(edge.channel) ? "\n" : fmt::format(" [{}]\n", printer_.expression(edge.channel));
    for (const model::VariableId slot : edge.selects) {
      const model::Variable& variable = network_.variables[slot];
      text += fmt::format("select {} : {}..{}\n", variable.name, variable.min, variable.max);
    }
    text += model::is_true(edge.guard) ? "" : fmt::format("[{}]\n", printer_.expression(edge.guard));
    return text + printer_.statements(edge.update);
  }

  void process(model::ProcessId id) {
    const model::Process& process = network_.processes[id];
    const auto node = [&](model::LocationId at) { return fmt::format("p{}_{}", base::index(id), base::index(at)); };
    out_ += fmt::format("  subgraph cluster_{} {{\n    label={};\n", base::index(id),
                        base::dot_string(process.priority == 0
                                             ? process.name
                                             : fmt::format("{}, priority {}", process.name, process.priority)));
    for (const model::LocationId at : process.locations.ids()) {
      const model::Location& location = process.locations[at];
      out_ += fmt::format("    {} [label={}{}];\n", node(at), label(location_text(location)),
                          location.initial ? ", peripheries=2" : "");
    }
    for (const model::Edge& edge : process.edges) {
      out_ += fmt::format("    {} -> {} [label={}];\n", node(edge.source), node(edge.target), label(edge_text(edge)));
    }
    out_ += "  }\n";
  }

  const model::Network& network_;
  writing::Names names_{network_};
  writing::Printer printer_{network_, names_};
  std::string out_;
};

} // namespace

std::string write_dot(const model::Network& network) {
  return Artist{network}.draw();
}

} // namespace formats
