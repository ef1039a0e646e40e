#include "report/html.hpp"

#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "evidence/model_hash.hpp"
#include "page_sources.hpp"
#include "report/layout.hpp"
#include "report/markup.hpp"
#include "report/page_data.hpp"
#include "report/text.hpp"
#include "report/version.hpp"

namespace report {
namespace {

std::string element(std::string_view tag, std::string_view style, std::string_view text) {
  return text.empty() ? "" : fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, style, escape_markup(text));
}

// As a shell would need it.
std::string command_line(std::span<const std::string> arguments) {
  std::string line = "gnomon";
  for (const std::string& argument : arguments) {
    if (!argument.empty() && argument.find_first_of(" \t\n!\"#$&'()*;<>?[\\]`{|}~") == std::string::npos) {
      line += " " + argument;
      continue;
    }
    line += " '";
    for (const char letter : argument) {
      line += letter == '\'' ? R"('\'')" : std::string{letter};
    }
    line += "'";
  }
  return line;
}

// Steps of a translation's own bookkeeping would be clicks that change nothing. A loop keeps its first moment, and
// a last delay stays.
evidence::Trace without_silent_moments(evidence::Trace trace) {
  std::vector<evidence::Moment> all = std::exchange(trace.moments, {});
  const std::size_t loop_start = trace.loop_start;
  for (std::size_t i = 0; i < all.size(); ++i) {
    evidence::Moment& moment = all[i];
    if (i == loop_start) {
      trace.loop_start = trace.moments.size();
    }
    if (i == 0 || i == loop_start || !moment.notes.empty() || !moment.changes.empty() || !moment.mark.empty() ||
        moment.active != trace.moments.back().active ||
        (i + 1 == all.size() && moment.time != trace.moments.back().time)) {
      trace.moments.push_back(std::move(moment));
    }
  }
  return trace;
}

class Page {
public:
  explicit Page(const Report& report) : report_{report} {}

  std::string text() {
    std::string rows;
    for (const evidence::Answer& answer : report_.answers) {
      rows += answer_row(answer);
    }
    for (const evidence::Finding& finding : report_.findings) {
      rows += warning_row(finding.where, finding.message, finding.trace);
    }
    for (const syntax::Diagnostic& warning : report_.warnings) {
      rows += warning_row(warning.where, join(std::array{warning.message, warning.hint}, "; "), {});
    }
    return fmt::format(fmt::runtime(page_template), fmt::arg("model", escape_markup(report_.model)),
                       fmt::arg("tally", tally(report_.answers)), fmt::arg("verdicts", rows),
                       fmt::arg("facts", facts()), fmt::arg("style", page_style), fmt::arg("script", page_script),
                       fmt::arg("data", page_data(report_.network, traces_)));
  }

private:
  std::string row(std::string_view kind, std::string_view content, std::string_view title,
                  const std::optional<evidence::Trace>& trace) {
    std::string button;
    if (trace) {
      evidence::Trace shown = without_silent_moments(*trace);
      const std::size_t steps = shown.moments.size() - 1;
      button =
          fmt::format(R"(<button data-trace="{}">{} step{}</button>)", traces_.size(), steps, steps == 1 ? "" : "s");
      traces_.push_back({std::string{title}, std::move(shown)});
    }
    return fmt::format("<tr><td><span class=\"verdict {0}\">{0}</span></td><td>{1}</td><td>{2}</td></tr>\n", kind,
                       content, button);
  }

  std::string answer_row(const evidence::Answer& answer) {
    const std::string values = values_text(report_.network, answer);
    std::string content = element("strong", "name", answer.name) + element("code", "formula", answer.formula) +
                          element("strong", "result", values.empty() ? "" : "= " + values) +
                          element("p", "reason", answer.reason);
    for (const std::string& note : notes_on(answer)) {
      content += element("p", "reason", note);
    }
    for (const std::string& warning : answer.warnings) {
      content += element("p", "reason", "Warning: " + warning);
    }
    return row(verdict_label(answer), content, title(answer), answer.trace);
  }

  std::string warning_row(const syntax::Position& where, const std::string& message,
                          const std::optional<evidence::Trace>& trace) {
    return row("warning", escape_markup(message) + element("span", "place", where.to_string()), message, trace);
  }

  [[nodiscard]] std::string facts() const {
    const auto fact = [](std::string_view name, std::span<const std::string> lines) {
      std::string text = fmt::format("<dt>{}</dt>", name);
      for (const std::string& line : lines) {
        text += fmt::format("<dd>{}</dd>\n", escape_markup(line));
      }
      return lines.empty() ? text + "<dd>none</dd>\n" : text;
    };
    const model::Outline& outline = report_.network.outline;
    std::vector<std::string> methods;
    methods.reserve(report_.answers.size());
    for (const evidence::Answer& answer : report_.answers) {
      methods.push_back(fmt::format("{}: {}", short_title(answer), one_line(statistics_text(answer.statistics))));
    }
    return fact("Model", std::array{report_.model}) + fact("Hash", std::array{evidence::model_hash(report_.network)}) +
           fact("Version", std::array{fmt::format("gnomon {}", version())}) +
           fact("Command", std::array{command_line(report_.arguments)}) +
           fact("Inputs", std::array{outline.inputs.empty() ? "none" : join(outline.inputs)}) +
           fact("Assumptions", outline.assumptions) + fact("Methods", methods);
  }

  const Report& report_;
  std::vector<TitledTrace> traces_;
};

} // namespace

std::string html_page(const Report& report) {
  return Page{report}.text();
}

} // namespace report
