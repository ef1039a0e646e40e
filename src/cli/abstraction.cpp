#include "cli/abstraction.hpp"

#include <fmt/core.h>

#include "lts/aut.hpp"
#include "query/parser.hpp"

namespace cli {

std::vector<Option> Abstraction::options(std::vector<Option> own) {
  own.insert(own.end(),
             {{"-e,--equivalence",
               &relation_,
               "The equivalence (default: strong)",
               "RELATION",
               {lts::relation_names.begin(), lts::relation_names.end()}},
              {"--hide", &hide_, "Rename these actions to tau; * stands for any text", "ACTION,..."},
              {"--keep", &keep_, "Rename all other actions to tau", "ACTION,..."},
              {"--observe", &observe_, "Keep apart the states that this condition tells apart", "PREDICATE"}});
  return own;
}

lts::Relation Abstraction::relation() const {
  return static_cast<lts::Relation>(std::ranges::find(lts::relation_names, relation_) - lts::relation_names.begin());
}

bool Abstraction::is_untimed(const Session& session, const std::string& path) {
  return verify::format_of(path, session.load_options()) == verify::Format::Aut;
}

std::vector<quotient::Quotient> Abstraction::load(Session& session, const std::vector<std::string>& paths, bool legend,
                                                  base::Budget& budget) const {
  const auto is_aut = [&](const std::string& path) { return is_untimed(session, path); };
  if ((legend || !observe_.empty()) && std::ranges::all_of(paths, is_aut)) {
    throw syntax::InputError{{},
                             fmt::format("{} needs a timed model", legend ? "--legend" : "--observe"),
                             "the states of an .aut file are only numbers"};
  }
  lts::Hiding hiding{hide_, keep_};
  std::vector<quotient::Quotient> result;
  for (const std::string& path : paths) {
    std::vector<syntax::Diagnostic> warnings;
    if (is_aut(path)) {
      result.push_back({lts::read_aut(syntax::read_source(path), warnings)});
      hiding.apply(result.back().system);
    } else {
      const query::Specification model = session.load(path);
      quotient::Options options{.legend = legend};
      for (const std::string& text : observe_) {
        options.observations.push_back(
            {text, query::parse_predicate(syntax::whole(syntax::make_source("--observe", text)), *model.vocabulary)});
      }
      result.push_back(quotient::build(*model.network, options, hiding, budget));
      if (result.back().has_faults) {
        warnings.push_back({.message = fmt::format("some runs of {} end in a fault", path),
                            .hint = "gnomon explore --trace shows one"});
      }
    }
    for (const syntax::Diagnostic& warning : warnings) {
      session.warn(warning);
    }
  }
  for (const std::string& message : hiding.unused_patterns()) {
    session.warn({.message = message});
  }
  return result;
}

} // namespace cli
