// The files that `check` can write besides what it prints.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "evidence/sweep.hpp"
#include "query/formula.hpp"
#include "report/report.hpp"

namespace cli {

class ReportFiles {
public:
  void add_options(std::vector<Option>& options);

  // Refuses what would go wrong, before a long search rather than after it. Throws syntax::InputError.
  void check_names(const std::vector<std::string>& inputs) const;

  // Throws base::OutputError.
  void write(const report::Report& report, std::span<const query::Query> queries, Session& session) const;

  // Of these files, a sweep has only the page. Throws syntax::InputError if another is asked for.
  void check_for_sweep() const;
  void write(const evidence::Sweep& sweep, const std::string& model) const;

private:
  std::string page_;
  std::string junit_;
  std::string certificate_;
  std::vector<std::string> traces_;
};

} // namespace cli
