// gnomon explore
#include "cli/session.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "verify/verify.hpp"

namespace cli {
namespace {

class Explore : public Command {
public:
  Description describe() override {
    return {"explore",
            "Visit the whole state space and report its size",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true},
             {"--trace", &trace_, "If a fault is reachable, show the run to it"},
             {"--stats", &statistics_, "Show the search's counters"}}};
  }

  Status run(Session& session) override {
    const query::Specification model = session.load(model_);
    session.share(*model.network);
    if (!session.is_first_rank()) {
      return Status::Success;
    }
    const evidence::Exploration exploration = verify::explore(*model.network, session.verify_options());
    session.print(session.json() ? report::exploration_json(*model.network, exploration)
                                 : text(*model.network, exploration, session.style()));
    return exploration.stopped_because.empty() ? Status::Success : Status::Undecided;
  }

private:
  [[nodiscard]] std::string text(const model::Network& network, const evidence::Exploration& exploration,
                                 const report::Style& style) const {
    std::string text = report::exploration_text(exploration);
    if (statistics_) {
      text += report::statistics_text(exploration.statistics, style);
    }
    if (exploration.fault) {
      text += report::finding_text(*exploration.fault, style);
      if (trace_ && exploration.fault->trace) {
        text += report::trace_text(network, *exploration.fault->trace, style);
      }
    }
    return text;
  }

  std::string model_;
  bool trace_ = false;
  bool statistics_ = false;
};

} // namespace

std::unique_ptr<Command> make_explore() {
  return std::make_unique<Explore>();
}

} // namespace cli
