// What reduce and compare share: from a model or an .aut file to a transition system without time.
#pragma once

#include "cli/session.hpp"
#include "quotient/quotient.hpp"

namespace cli {

class Abstraction {
public:
  // `own`, and then the options that this reads.
  [[nodiscard]] std::vector<Option> options(std::vector<Option> own);

  [[nodiscard]] lts::Relation relation() const;
  [[nodiscard]] static bool is_untimed(const Session& session, const std::string& path);

  // One system for each file.
  [[nodiscard]] std::vector<quotient::Quotient> load(Session& session, const std::vector<std::string>& paths,
                                                     bool legend, base::Budget& budget) const;

private:
  std::string relation_ = "strong";
  std::vector<std::string> hide_;
  std::vector<std::string> keep_;
  std::vector<std::string> observe_;
};

} // namespace cli
