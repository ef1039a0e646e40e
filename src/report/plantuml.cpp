#include "report/plantuml.hpp"

#include <array>

#include <fmt/core.h>

#include "report/layout.hpp"
#include "report/story.hpp"

namespace report {
namespace {

// Whatever PlantUML could take for markup or for its preprocessor is written as a code point.
std::string escape(std::string_view raw) {
  constexpr std::string_view always = "<\"\\%$&~#|";
  constexpr std::string_view in_pairs = "*/_-=[{.^";
  const std::string text = one_line(raw);
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool pairs = in_pairs.find(letter) != std::string_view::npos &&
                       (i == 0 || (text[i + 1] == letter && letter != '.') || text[i + 1] == '\'');
    if (pairs || always.find(letter) != std::string_view::npos) {
      escaped += fmt::format("<U+{:04X}>", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string message_line(const Message& message) {
  constexpr std::array arrows{"->>", "->", "-->", "->", "->>", "->x"}; // In the order of Message::Kind.
  const std::string from = message.kind == Message::Kind::Input ? "[" : fmt::format("a{} ", base::index(message.from));
  const std::string remark = !message.arrival          ? " (still on its way)"
                             : message.latency.empty() ? ""
                                                       : fmt::format(" (takes {})", message.latency);
  return fmt::format("{}{} a{} : {}\n", from, arrows.at(base::index(message.kind)), base::index(message.to),
                     escape(message.label + remark));
}

std::string deed_line(const Deed& deed) {
  const bool is_drawn = deed.cause == model::NoteKind::Input || deed.routine;
  const std::string text =
      join(std::array{is_drawn ? "" : escape(deed.event), escape(deed.transition), escape(join(deed.effects))}, "\\n");
  return text.empty() ? "" : fmt::format("rnote over a{} : {}\n", base::index(deed.actor), text);
}

std::string scene_lines(const Scene& scene) {
  std::string inputs;
  std::string sent;
  for (const Message& message : scene.messages) {
    (message.kind == Message::Kind::Input ? inputs : sent) += message_line(message);
  }
  for (const Deed& deed : scene.deeds) {
    inputs += deed_line(deed);
  }
  return inputs + sent + (scene.mark.empty() ? "" : fmt::format("note across : {}\n", escape(scene.mark)));
}

} // namespace

std::string trace_plantuml(const model::Network& network, const evidence::Trace& trace, std::string_view title) {
  const Story story = tell(network, trace);
  std::string text = fmt::format("@startuml\ntitle {}\nhide footbox\n", escape(title));
  std::string start;
  for (const model::ActorId actor : network.outline.actors.ids()) {
    text += fmt::format("participant \"{}\" as a{}\n", escape(network.outline.actors[actor].name), base::index(actor));
    if (const std::string state = state_text(network, trace.moments.front(), actor); !state.empty()) {
      start += fmt::format("{}hnote over a{} : {}\n", start.empty() ? "" : "/ ", base::index(actor), escape(state));
    }
  }
  text += start;
  std::string shown_time;
  for (std::size_t i = 0; i < story.scenes.size(); ++i) {
    const Scene& scene = story.scenes[i];
    text += story.loop_start == i ? "loop for ever\n" : "";
    const std::string lines = scene_lines(scene);
    if (scene.time != shown_time && (!lines.empty() || i + 1 == story.scenes.size())) {
      shown_time = scene.time;
      text += fmt::format("== {} ==\n", scene.time);
    }
    text += lines;
  }
  text += story.loop_start && story.loop_start < story.scenes.size() ? "end\n" : "";
  std::vector<std::string> ending{escape(story.ending)};
  for (const std::string& remark : trace.remarks) {
    ending.push_back(escape(remark));
  }
  if (const std::string note = join(ending, "\\n"); !note.empty()) {
    text += fmt::format("note across #pink : {}\n", note);
  }
  return text + "@enduml\n";
}

} // namespace report
