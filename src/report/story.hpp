// A trace retold for people: who did what on which event, and which messages went where. The text, the PlantUML
// diagram and the page are three layouts of this one story.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evidence/trace.hpp"
#include "model/network.hpp"
#include "report/time_unit.hpp"

namespace report {

// What one actor did in one step.
struct Deed {
  model::ActorId actor{};
  std::optional<model::NoteKind> cause; // The note that `event` comes from.
  std::string event;
  std::vector<model::ArrowId> arrows;
  std::string transition;           // Such as "Idle → Busy".
  std::vector<std::string> sends;   // Such as "lower to gate"; each is also a Message.
  std::vector<std::string> effects; // Changed values, and whatever else happened.
  bool suspends = false;            // The actor is busy from here until it resumes.
  bool routine = false;             // A neighbouring step tells it too: the end of a call, or an arrival.
};

struct Message {
  enum class Kind : std::uint8_t { Signal, Call, Return, Sync, Input, Lost };

  Kind kind = Kind::Signal;
  model::ActorId from{}; // For an input, the same as `to`.
  model::ActorId to{};
  std::string label;
  std::optional<std::size_t> arrival; // The scene; nothing if it is still in flight at the end.
  std::string latency;                // Empty if it took no time.
};

// One for each moment of the trace.
struct Scene {
  std::string time; // With its unit.
  std::vector<Deed> deeds;
  std::vector<Message> messages;    // Those sent in it.
  std::vector<std::string> changes; // In a scene without deeds.
  std::string mark;
};

struct Story {
  evidence::TimeUnit unit; // One for all scenes, so that their times can be compared at a glance.
  std::vector<Scene> scenes;
  std::optional<std::size_t> loop_start;
  std::string ending; // Empty if the run simply stops.
};

[[nodiscard]] Story tell(const model::Network& network, const evidence::Trace& trace);

// What is drawn in a state, or stands for a pseudostate.
[[nodiscard]] std::string vertex_name(const model::Vertex& vertex);

// The innermost active states of an actor, such as "Heating, DoorShut"; empty if it has none.
[[nodiscard]] std::string state_text(const model::Network& network, const evidence::Moment& moment,
                                     model::ActorId actor);

} // namespace report
