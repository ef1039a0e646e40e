#include "evidence/trace.hpp"

#include "evidence/replay.hpp"
#include "evidence/simulator.hpp"
#include "evidence/time_unit.hpp"
#include "models.hpp"
#include "oracle/generator.hpp"
#include "support/catch.hpp"

namespace {

using evidence::NotARun;
using evidence::Trace;
using models::automaton;
using models::replaced;
using product::Ending;
using product::Path;

// Waits, and takes the first step, so many times.
Path straight(int steps, Ending ending = Ending::Finite, std::size_t steps_before_loop = 0) {
  Path path{.ending = ending, .loop_start = 2 * steps_before_loop};
  for (int i = 0; i < steps; ++i) {
    path.moves.emplace_back(product::Wait{});
    path.moves.emplace_back(product::Take{});
  }
  return path;
}

Trace trace_of(const query::Specification& model, const Path& path) {
  base::Budget budget;
  return evidence::make_trace(*model.network, path, budget);
}

std::string times(const Trace& trace) {
  std::string text;
  for (const evidence::Moment& moment : trace.moments) {
    text += (text.empty() ? "" : " ") + moment.time;
  }
  return text;
}

query::Specification self_loop(const std::string& attributes) {
  return automaton("location:P:A{initial:}\nedge:P:A:A:a{" + attributes + "}\n");
}

// z runs in A and C, and stands still in B.
query::Specification preempted(const std::string& last_guard) {
  query::Specification model = automaton("location:P:A{initial:}\nlocation:P:B{}\nlocation:P:C{}\nlocation:P:D{}\n"
                                         "edge:P:A:B:a{provided: x>1 : do: y=0}\n"
                                         "edge:P:B:C:b{provided: y>=2 && y<3 : do: y=0}\n"
                                         "edge:P:C:D:c{provided: " +
                                         last_guard + "}\n");
  model.network->clocks[models::z].running = model::negation(model::at(model::ProcessId{0}, model::LocationId{1}));
  return model;
}

const std::string example = "location:P:A{initial:}\nlocation:P:B{}\nlocation:P:C{}\n"
                            "edge:P:A:B:b{provided: x<1}\nedge:P:B:A:a{provided: x>2 : do: x=0; n=1}\n"
                            "edge:P:A:C:c{provided: x>3 && x<4}\nedge:P:C:C:d{}\n";

evidence::Replay test_word(const query::Specification& model, const std::string& word, bool partial = false) {
  base::Budget budget;
  return replay(*model.network, evidence::parse_word(syntax::make_source("word", word), *model.network), partial,
                budget);
}

evidence::Replay replay_file(const model::Network& network, const std::string& text) {
  base::Budget budget;
  return replay(network, evidence::read_trace(syntax::make_source("trace.json", text)), budget);
}

} // namespace

TEST_CASE("A time is chosen with later guards in mind") {
  const auto model = automaton("location:P:A{initial:}\nlocation:P:B{invariant: y<=2}\nlocation:P:C{}\n"
                               "edge:P:A:B:a{do: y=0; n=2}\nedge:P:B:C:b{provided: x>=30}\n");
  const Trace trace = trace_of(model, straight(2));
  CHECK(times(trace) == "0 28 30");
  CHECK(trace.moments[1].changes.at(0).value == "2");
  CHECK(trace.moments[2].changes.empty());
  CHECK(trace.moments[2].clocks.at(1).value == "2");
  CHECK(trace.moments[2].active.front() == std::vector{model::VertexId{2}});
}

TEST_CASE("Strict bounds divide the unit as often as they must", "[pitfall]") {
  const auto model = self_loop("provided: x<1 && y>0 : do: y=0");
  CHECK(times(trace_of(model, straight(3))) == "0 0.1 0.5 0.6");
  for (const evidence::Moment& moment : trace_of(model, straight(500)).moments) {
    REQUIRE(moment.time.size() <= 6);
  }
}

TEST_CASE("A goal that only waiting reaches ends the trace with that delay", "[pitfall]") {
  Path path = straight(1);
  path.moves.emplace_back(product::Wait{});
  path.moves.emplace_back(product::Require{{{model::zero_clock, models::x, -7, true}}});
  path.tick = {1, 2};
  const auto model = self_loop("provided: x==1 : do: x=0");
  CHECK(times(trace_of(model, path)) == "0 1 5");

  path.moves.emplace_back(product::Mark{"late", model::compare_clock(model::Op::Greater, models::x, 3)});
  CHECK(trace_of(model, path).moments.back().mark == "late");
  path.moves.back() = product::Mark{"later", model::compare_clock(model::Op::Greater, models::x, 4)};
  CHECK_THROWS_AS(trace_of(model, path), NotARun);
}

TEST_CASE("Clocks that are set and copied take exactly those values", "[pitfall]") {
  const auto model = automaton("location:P:A{initial:}\nlocation:P:B{}\nlocation:P:C{}\n"
                               "edge:P:A:B:a{provided: x==2 : do: y=x+3; x=4}\nedge:P:B:C:b{provided: x==6 && y==7}\n");
  CHECK(times(trace_of(model, straight(2))) == "0 2 4");
}

TEST_CASE("A path that no times fit is no run") {
  CHECK_THROWS_AS(trace_of(self_loop("provided: x<2 && y>=1 : do: y=0"), straight(2)), NotARun);
  CHECK_THROWS_AS(trace_of(automaton("location:P:A{initial: : urgent:}\nedge:P:A:A:a{provided: x>0}\n"), straight(1)),
                  NotARun);
  CHECK_THROWS_AS(trace_of(automaton("location:P:A{initial:}\n"), straight(1)), NotARun);
}

TEST_CASE("Endings are checked") {
  const auto timed =
      automaton("location:P:A{initial: : invariant: x<=5}\nlocation:P:B{}\nedge:P:A:B:a{provided: x==5}\n");
  CHECK_THROWS_AS(trace_of(timed, straight(0, Ending::Deadlock)), NotARun);
  CHECK_THROWS_AS(trace_of(timed, straight(0, Ending::EndlessDelay)), NotARun);
  CHECK_THROWS_AS(trace_of(timed, straight(1, Ending::Timelock)), NotARun);
  CHECK_THROWS_AS(trace_of(timed, straight(1, Ending::Loop)), NotARun);
  CHECK(trace_of(timed, straight(0)).ending == Ending::Finite);
  CHECK(trace_of(timed, straight(1)).ending == Ending::Deadlock);
  CHECK(trace_of(timed, straight(1, Ending::EndlessDelay)).ending == Ending::EndlessDelay);
}

TEST_CASE("A loop may start in the initial state", "[pitfall]") {
  const Trace trace = trace_of(self_loop("provided: x==3 : do: x=0"), straight(1, Ending::Loop));
  CHECK(times(trace) == "0 3");
  CHECK(trace.loop_start == 1);
  CHECK(trace.period == "3");
}

TEST_CASE("A loop must be repeatable for ever") {
  const auto repeats = [](const std::string& attributes, Ending ending) {
    try {
      return trace_of(self_loop(attributes), straight(1, ending)).period.value_or("not periodic");
    } catch (const NotARun&) {
      return std::string{"no"};
    }
  };
  CHECK(repeats("provided: x<1 : do: x=0", Ending::Loop) == "0.5");
  CHECK(repeats("provided: x>=2 && y>=1 : do: x=0", Ending::Loop) == "2");
  CHECK(repeats("provided: x==0 : do: x=0", Ending::Loop) == "no");
  CHECK(repeats("provided: x==0 : do: x=0", Ending::ZenoLoop) == "0");
  CHECK(repeats("provided: x>=1 && y<=1000000000 : do: x=0", Ending::Loop) == "no");
  CHECK(repeats("provided: x>=1 && y<=1000000000 : do: x=0", Ending::ZenoLoop) == "no");
  CHECK(repeats("provided: x>0 && y<1 : do: x=0", Ending::Loop) == "no");
  CHECK(repeats("provided: x>0 && y<1 : do: x=0", Ending::ZenoLoop) == "not periodic");
  CHECK(repeats("provided: y-x<=9 : do: x=0", Ending::Loop) == "no");
}

TEST_CASE("A loop whose delays must keep shrinking is shown by its fixpoint") {
  // a comes every time unit, and b ever sooner after it.
  const auto model = automaton("location:P:S{initial:}\nlocation:P:A{}\nlocation:P:B{}\n"
                               "edge:P:S:A:b{provided: x<1 : do: y=0}\n"
                               "edge:P:A:B:a{provided: x==1 : do: x=0}\nedge:P:B:A:b{provided: y<1 : do: y=0}\n");
  const Trace trace = trace_of(model, straight(3, Ending::Loop, 1));
  CHECK(times(trace) == "0 0.5 1 1.1");
  CHECK(trace.loop_start == 2);
  CHECK_FALSE(trace.period);
}

TEST_CASE("Stopwatches are timed exactly") {
  CHECK(times(trace_of(preempted("z==5 && y>=3"), straight(3))) == "0 2 4 7");
  CHECK(times(trace_of(preempted("z==4 && y>2 && x>6"), straight(3))) == "0 1.5 4 6.5");
  CHECK_THROWS_AS(trace_of(preempted("z<=4 && y>=3"), straight(3)), NotARun);
  CHECK_THROWS_AS(trace_of(preempted("z<=4 && x>=7"), straight(3)), NotARun);
}

TEST_CASE("A clock's range at the end of a path is exact") {
  base::Budget budget;
  const evidence::ClockRange range = evidence::clock_range(*preempted("z==5").network, straight(3), models::x, budget);
  CHECK((range.infimum.value == 7 && range.infimum.attained));
  CHECK((range.supremum.value == 8 && !range.supremum.attained));
  const evidence::ClockRange open = evidence::clock_range(*preempted("y>1").network, straight(3), models::z, budget);
  CHECK((open.infimum.value == 2 && !open.infimum.attained));
  CHECK_FALSE(open.supremum.value);
}

TEST_CASE("A transient initial state is no moment of its own") {
  const auto model =
      automaton("location:P:S{initial:}\nlocation:P:A{}\nedge:P:S:A:a{do: n=3}\nedge:P:A:A:b{provided: x==1}\n");
  model.network->processes.front().locations.front().kind = model::LocationKind::Transient;
  const Trace trace = trace_of(model, straight(2));
  CHECK(times(trace) == "0 1");
  CHECK(trace.moments.front().changes.at(0).value == "3");
  CHECK_FALSE(replay_file(*model.network, trace_file(*model.network, trace)).departure);
}

TEST_CASE("A timed word is a run or departs at a letter") {
  const auto model = automaton(example);
  CHECK_FALSE(test_word(model, "(b,0.5)(a,3.2)").departure);
  CHECK_FALSE(test_word(model, " (b, 1/3) (a, 3)\r\n(c, 6.5)(d,6.5)").departure);
  const evidence::Replay late = test_word(model, "(b,0.5)(a,3.2)(c,7.2)");
  CHECK(late.departure->step == 3);
  CHECK(late.departure->reason == "this step is possible only at times in (6.2, 7.2)");
  CHECK(times(*late.trace) == "0 0.5 3.2");
  CHECK(test_word(model, "(a,3)").departure->reason == "this step is not possible here");
  CHECK_FALSE(test_word(model, "(a,3)", true).departure);
  for (const char* bad : {"b,1", "(b)", "(,1)", "(b,1", "(b,-1)", "(b,2)(a,1)", "(b,1s)", "(b,1/0)", "((b,1)"}) {
    CHECK_THROWS_AS(test_word(model, bad), syntax::InputError);
  }
}

TEST_CASE("A word leaves choices open, and unobserved steps at any time") {
  const auto model = automaton("location:P:A{initial:}\nlocation:P:B{}\nlocation:P:C{}\nlocation:P:D{}\n"
                               "edge:P:A:B:a{}\nedge:P:A:C:a{do: x=0}\nedge:P:B:B:tau{}\n"
                               "edge:P:C:D:tau{provided: x>1 && x<2 : do: y=0}\nedge:P:D:D:b{provided: y==3}\n");
  CHECK(times(*test_word(model, "(a,1)(b,5.25)").trace) == "0 1 2.25 5.25");
  CHECK(test_word(model, "(a,1)(b,5)").departure->step == 2);
  CHECK(test_word(model, "(a,1)(b,5.25)(b,5.5)").departure->step == 3);
  CHECK_FALSE(test_word(preempted("z==5"), "(a,2)(b,4.5)(c,7.5)").departure);
  CHECK(test_word(preempted("z==5"), "(a,2)(b,4.5)(c,7)").departure->step == 3);
}

TEST_CASE("A saved trace says where a changed design first departs") {
  const auto model = automaton(example);
  const std::string file = trace_file(*model.network, *test_word(model, "(b,0.5)(a,3.2)(b,3.5)").trace);
  const auto departure = [&](const std::string& from, const std::string& to) {
    const auto found = replay_file(*automaton(replaced(example, from, to)).network, file).departure;
    return found ? std::to_string(found->step) + ": " + found->reason : "none";
  };
  CHECK(departure("location:P:B{}\n", "location:P:New{}\nlocation:P:B{}\nedge:P:A:New:b{}\n") == "none");
  CHECK(departure("x>2", "x>4") == "2: this step is possible only at times in (4, inf)");
  CHECK(departure("B:A:a", "B:C:a") == "2: this step is not possible here");
  CHECK(departure("n=1", "n=2") == "2: n is 2, not 1; apart from states and values, the whole trace is still a run");
}

TEST_CASE("A file that is no trace of this version is refused") {
  const auto model = automaton(example);
  const std::string file = trace_file(*model.network, *test_word(model, "(b,0.5)(a,3.2)").trace);
  for (const std::string& bad :
       {std::string{}, std::string{"[]"}, file.substr(0, file.size() / 2), std::string(100'000, '['),
        replaced(file, "\"version\": 1", "\"version\": 2"), replaced(file, "-trace", "-other"),
        replaced(file, "\"time\": \"3.2\"", "\"time\": \"0.1\""), replaced(file, "\"time\": \"3.2\"", "\"time\": []"),
        replaced(file, "fired", "flown")}) {
    CHECK_THROWS_AS(replay_file(*model.network, bad), syntax::InputError);
  }
}

TEST_CASE("The simulator offers steps with their windows, and takes moves back") {
  const auto model = automaton(example);
  evidence::Simulator simulator{*model.network};
  const std::vector<evidence::Offer> offers = simulator.offers();
  REQUIRE(offers.size() == 2);
  CHECK(offers[0].text + evidence::window_text(*model.network, offers[0].times) == "P: b A → B[0, 1)");
  CHECK(evidence::window_text(*model.network, offers[1].times) == "(3, 4)");
  CHECK_THROWS_AS(simulator.take(offers[1], 4), NotARun);
  CHECK_FALSE(simulator.undo());
  simulator.wait_until(2);
  simulator.take(simulator.offers().at(0));
  CHECK(times(simulator.trace()) == "0 3.5");
  CHECK(simulator.undo());
  CHECK(times(simulator.trace()) == "0 2");
  simulator.wait_until(4);
  CHECK(simulator.trace().ending == Ending::Deadlock);
}

TEST_CASE("A random run can be timed afresh, saved and replayed") {
  base::Budget budget;
  std::size_t steps = 0;
  for (int seed = 0; seed < support::rounds(300); ++seed) {
    const oracle::Generator generator(seed);
    model::Network network = generator.network();
    if (network.outline.actors.empty()) {
      model::outline_processes(network);
    }
    CAPTURE(seed, oracle::describe(network));
    if (product::Product{network, product::common_tick(network)}.initial_states().empty()) {
      continue;
    }
    const Trace trace = evidence::random_run(network, seed, 12, budget);
    const std::string file = trace_file(network, trace);
    REQUIRE(file == trace_file(network, evidence::random_run(network, seed, 12, budget)));
    Path path{.initial = trace.script.initial};
    for (const evidence::Script::Cue& cue : trace.script.cues) {
      path.moves.emplace_back(product::Wait{});
      path.moves.emplace_back(*cue.take);
    }
    CHECK(evidence::make_trace(network, path, budget).moments.size() == trace.moments.size());
    if (!trace.script.cues.empty()) {
      CHECK_FALSE(replay_file(network, file).departure);
    }
    steps += trace.script.cues.size();
  }
  CHECK(steps > 1000);
}
