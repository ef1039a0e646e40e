#include "cli/simulate_prompt.hpp"

#include <istream>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/output_file.hpp"
#include "evidence/replay.hpp"
#include "report/story.hpp"
#include "report/text.hpp"
#include "report/time_unit.hpp"

namespace cli {
namespace {

constexpr std::string_view help = R"(  N           take step N, at once or at the roundest time of its window
  N at TIME   take step N at this time since the start
  wait DELAY  let time pass
  undo        take back the last step or delay
  start N     begin again, from initial state N
  trace       show the run so far
  save FILE   save it as a JSON trace
  quit
)";

class Prompt {
public:
  Prompt(const model::Network& network, const evidence::Script& start, Session& session)
      : network_{network}, session_{session}, simulator_{std::make_unique<evidence::Simulator>(network, start)} {}

  evidence::Trace run(std::istream& input) {
    if (simulator_->initial_states() > 1) {
      session_.print(
          fmt::format("the model has {} initial states; 'start N' picks one\n", simulator_->initial_states()));
    }
    show();
    for (std::string line; session_.print("> "), std::getline(input, line);) {
      try {
        if (!obey(syntax::whole(syntax::make_source("<input>", line)))) {
          break;
        }
      } catch (const syntax::InputError& error) {
        session_.print(fmt::format("{}; type 'help' for the commands\n", error.diagnostic().message));
      } catch (const std::runtime_error& error) {
        session_.print(fmt::format("{}\n", error.what()));
      }
    }
    session_.print(input ? "" : "\n");
    return simulator_->trace();
  }

private:
  // False for `quit`.
  bool obey(const syntax::Slice& line) {
    syntax::Cursor cursor{line, syntax::uml_dialect};
    const auto alone = [&](std::string_view word) {
      return (cursor.at(word) || cursor.at(word.substr(0, 1))) && cursor.peek(1).kind == syntax::TokenKind::End;
    };
    if (alone("quit")) {
      return false;
    }
    if (alone("help") || alone("?")) {
      session_.print(help);
    } else if (alone("trace")) {
      session_.print(report::trace_text(network_, simulator_->trace(), session_.style()));
    } else if (cursor.at("save")) {
      const std::string path{line.sub(cursor.next().end).trimmed().text()};
      if (path.empty()) {
        cursor.fail_expected("the name of a file");
      }
      base::write_file(path, evidence::trace_file(network_, simulator_->trace()));
      session_.print(fmt::format("saved {}\n", path));
    } else if (alone("undo")) {
      simulator_->undo() ? show() : session_.print("there is nothing to undo\n");
    } else {
      move(cursor);
      show();
    }
    return true;
  }

  void move(syntax::Cursor& cursor) {
    const auto last_time = [&] {
      const base::Rational time = evidence::parse_time(cursor, network_);
      cursor.expect_end();
      return evidence::Exact{time};
    };
    if (cursor.accept("wait")) {
      simulator_->wait_until(simulator_->run().now() + last_time());
    } else if (cursor.accept("start")) {
      const std::size_t initial = read_place(cursor, simulator_->initial_states(), "an initial state");
      cursor.expect_end();
      simulator_ = std::make_unique<evidence::Simulator>(network_, evidence::Script{.initial = initial});
    } else if (!cursor.at_end()) {
      const evidence::Offer& offer = offers_[read_place(cursor, offers_.size(), "a command or a step")];
      const std::optional<evidence::Exact> time = cursor.accept("at") ? std::optional{last_time()} : std::nullopt;
      cursor.expect_end();
      simulator_->take(offer, time);
    }
  }

  // The user counts from 1.
  static std::size_t read_place(syntax::Cursor& cursor, std::size_t count, std::string_view what) {
    const syntax::Token& token = cursor.peek();
    if (token.kind != syntax::TokenKind::Integer || token.too_large || token.number < 1 ||
        token.number > static_cast<std::int64_t>(count)) {
      cursor.fail_expected(count == 0 ? "a command" : fmt::format("{} from 1 to {}", what, count));
    }
    return static_cast<std::size_t>(cursor.next().number.numerator() - 1);
  }

  void show() {
    const evidence::Trace trace = simulator_->trace();
    const evidence::Moment& now = trace.moments.back();
    std::string text = fmt::format("time {}\n", report::duration_text(network_, now.time));
    for (const model::ActorId actor : network_.outline.actors.ids()) {
      if (const std::string states = report::state_text(network_, now, actor); !states.empty()) {
        text += fmt::format("  {}: {}\n", network_.outline.actors[actor].name, states);
      }
    }
    for (const evidence::Change& value : simulator_->values()) {
      text += fmt::format("  {} = {}\n", value.name, value.value);
    }
    for (const evidence::Change& clock : now.clocks) {
      text += fmt::format("  {} = {}\n", clock.name, report::duration_text(network_, clock.value));
    }
    offers_ = simulator_->offers();
    for (std::size_t i = 0; i < offers_.size(); ++i) {
      text +=
          fmt::format("{:>3}. {}  at {}\n", i + 1, offers_[i].text, evidence::window_text(network_, offers_[i].times));
    }
    if (offers_.empty()) {
      text += trace.fault.empty() ? "no step is possible, now or later\n" : fmt::format("fault: {}\n", trace.fault);
    }
    session_.print(text);
  }

  const model::Network& network_;
  Session& session_;
  std::unique_ptr<evidence::Simulator> simulator_;
  std::vector<evidence::Offer> offers_; // As last shown.
};

} // namespace

evidence::Trace prompt(const model::Network& network, const evidence::Script& start, std::istream& input,
                       Session& session) {
  return Prompt{network, start, session}.run(input);
}

} // namespace cli
