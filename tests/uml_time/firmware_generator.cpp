// A boss, an array of axes and created jobs, whose transitions are drawn from lists. On a pre-emptive thread all times
// are fixed and there is no input, since only then do whole units of time reach every state.
#include <random>
#include <vector>

#include <fmt/core.h>

#include "uml_time/generator.hpp"

namespace interpreter {
namespace {

using Words = std::vector<std::string>;

class Firmware {
public:
  explicit Firmware(std::uint64_t seed) : random_{seed}, is_preemptive_{seed % 2 == 0} {}

  std::string text() {
    Words boss_triggers{"after(2)", "every(3)", "after(1)", "ack(i)", "result(from)"};
    Words boss{"send ax[*].poke", "send ax[k].poke", "k = 1 - k", "done[k] = !done[k]",
               "w += 64",         "takes(1)",        "takes(2)"};
    Words axis{"send boss.ack(index)", "boss.done[index] = true", "takes(1)", "takes(2)", "takes(1 + index)"};
    const auto perhaps = [&](Words& words, const Words& more) {
      if (random_() % 3 == 0) {
        words.insert(words.end(), more.begin(), more.end());
      }
    };
    if (!is_preemptive_) {
      boss_triggers.insert(boss_triggers.end(), {"go", "go", "after(1..2)"});
      axis.emplace_back("takes(0..*)");
    }
    perhaps(boss, {"restart ax[k]", "restart ax[*]", "restart self"});
    perhaps(axis, {"restart boss", "restart self", "call boss.ack(index)"});
    perhaps(boss, {"job = new Job(k, self)", "job = new Job(1, self)", "if (job != null) { send job.stop }",
                   "if (job == null) { job = new Job(0, self) } else { send job.stop }"});
    perhaps(boss,
            {"ax[k].v = 1 - ax[1 - k].v", "done[*] = false", "assert(w != 128)", "ax[*].v = k", "done[k + k] = true"});
    if (random_() % 2 == 0) {
      for (Words* words : {&boss, &axis}) {
        words->insert(words->end(), 2, "call m.lock(); takes(2); call m.unlock()");
        perhaps(*words, {"call n.lock(); call m.lock(); takes(1); call n.unlock(); call m.unlock()", "call n.lock()"});
      }
    }
    std::string text = system();
    text +=
        machine("Boss", boss_triggers, boss, "ack, result", "send ax[0].poke; job = new Job(0, self); send job.stop");
    text += machine("Axis", {"poke", "poke", "after(3)", "every(4)"}, axis, "poke", "send boss.ack(0)");
    return text +
           fmt::format(
               "@startuml Job\n[*] --> J\nJ --> [*] : stop\nJ --> {} : after(2) / send boss.result(self)\n@enduml\n",
               pick({"J", "[*]"}));
  }

private:
  std::string pick(const Words& words) { return words[random_() % words.size()]; }

  std::string system() {
    const Words queues{"2", "1, full = drop", "1, full = overwrite", "2, full = overwrite"};
    const bool has_thread = is_preemptive_ || random_() % 3 == 0;
    const auto placed = [&](const Words& priorities) {
      return has_thread ? "thread = cpu\npriority = " + pick(priorities) + "\n" : "";
    };
    std::string text =
        "@startuml system\nclass Boss {\n{static} N = 2\nk : int[0..N-1]\ndone : bool[N] = {false, true}\n"
        "w : uint8 = 192\njob : Job\nack(i : int[0..1])\nresult(from : Job)\n";
    text += "go() {gap = " + pick({"1", "3"}) + "}\n";
    text += "{queue = " + pick(queues) + "}\n}\nclass Axis {\nv : int[0..1] = index\n";
    text += "{queue = " + pick(queues) + "}\n}\nclass Job {\nv : int[0..1]\nboss : Boss\n";
    text += "{max = " + pick({"1", "2"}) + "}\n}\nobject m <<mutex>>\nobject n <<mutex>>\n";
    text += "object \"boss : Boss\" as boss {\n" + placed({"0", "1", "3"});
    text += "}\nobject \"ax[N] : Axis\" as ax {\n" + placed({"1", "1 + index", "2 - 2 * index"});
    text += "}\nboss --> ax : ax " + pick({"", "", "{latency = 1}", "{lossy = 1}", "{latency = 1, lossy = 2}"});
    return text + "\nax --> boss\n" + (is_preemptive_ ? "object cpu <<preemptive>>\n" : "") + "@enduml\n";
  }

  // The state that is never entered keeps the signals from being unknown, or inputs.
  std::string machine(const std::string& name, const Words& triggers, const Words& actions, const std::string& signals,
                      const std::string& sends) {
    std::string text = fmt::format("@startuml {}\nUnused : {} / {}\n[*] --> A{}\n", name, signals, sends,
                                   pick({"", "", " : / takes(1)"}));
    for (const char* arrow : {"A --> B", random_() % 2 == 0 ? "B --> A" : "B", "A"}) {
      const std::string trigger = pick(triggers);
      text += fmt::format("{} : {} ", arrow, trigger);
      text += name == "Boss" ? pick({"", "", "", "[forall (j : 0..N-1) done[j]]", "[!done[k]]"}) : "";
      text += " / " + pick(actions);
      text += "; " +
              (trigger == "result(from)" ? "send from.stop"
               : trigger == "ack(i)"     ? "k = i"
                                         : pick(actions)) +
              "\n";
    }
    return text + "@enduml\n";
  }

  std::mt19937_64 random_;
  bool is_preemptive_;
};

} // namespace

std::string random_firmware(std::uint64_t seed) {
  return Firmware{seed}.text();
}

} // namespace interpreter
