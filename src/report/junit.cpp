#include "report/junit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "report/layout.hpp"
#include "report/markup.hpp"
#include "report/text.hpp"

namespace report {
namespace {

using evidence::Answer;
using evidence::Verdict;

enum class Outcome : std::uint8_t { Passed, Failure, Error };

std::string changes_of(const Report& report, const Answer& answer) {
  std::vector<std::string> changes;
  if (report.comparison != nullptr) {
    for (const auto& [changed, change] : report.comparison->regressions) {
      if (&report.answers[changed] == &answer) {
        changes.push_back(change);
      }
    }
  }
  return join(changes);
}

Outcome outcome_of(const Report& report, const Answer& answer) {
  if (answer.verdict != Verdict::Holds && answer.verdict != Verdict::Fails) {
    return Outcome::Error;
  }
  return is_unwelcome(answer) || !changes_of(report, answer).empty() ? Outcome::Failure : Outcome::Passed;
}

std::string test_case(const Report& report, const Answer& answer) {
  std::string details = answer_text(report.network, answer);
  std::string body;
  if (const Outcome outcome = outcome_of(report, answer); outcome == Outcome::Passed) {
    body = fmt::format("<system-out>{}</system-out>", escape_markup(details));
  } else {
    const std::string cause = answer.reason.empty() ? changes_of(report, answer) : answer.reason;
    details += answer.trace ? trace_text(report.network, *answer.trace) : "";
    body = fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", outcome == Outcome::Failure ? "failure" : "error",
                       verdict_name(answer.verdict), escape_markup(one_line(cause.empty() ? answer.formula : cause)),
                       escape_markup(details));
  }
  return fmt::format("    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
                     escape_markup(short_title(answer)), escape_markup(report.model), answer.statistics.seconds, body);
}

} // namespace

std::string junit_xml(const Report& report) {
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(report.answers, outcome,
                              [&](const Answer& answer) { return outcome_of(report, answer); });
  };
  const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", report.answers.size(),
                                         count(Outcome::Failure), count(Outcome::Error), report.seconds);
  std::string xml = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gnomon\" {0}>\n"
                                "  <testsuite name=\"{1}\" {0}>\n",
                                totals, escape_markup(report.model));
  for (const Answer& answer : report.answers) {
    xml += test_case(report, answer);
  }
  std::string notes = environment_text(report.network);
  for (const evidence::Finding& finding : report.findings) {
    notes += finding_text(finding);
  }
  return xml + fmt::format("    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n", escape_markup(notes));
}

} // namespace report
