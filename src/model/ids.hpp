#pragma once

#include <cstdint>

#include "base/id.hpp"

namespace model {

enum class VariableId : std::uint32_t {};
enum class ClockId : std::uint32_t {};
enum class FunctionId : std::uint32_t {};
enum class EventId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class LocationId : std::uint32_t {}; // Within a process.
enum class EdgeId : std::uint32_t {};     // Within a process.
enum class FaultId : std::uint32_t {};
enum class NoteId : std::uint32_t {};
enum class ActorId : std::uint32_t {};
enum class VertexId : std::uint32_t {}; // Within an actor.
enum class ArrowId : std::uint32_t {};  // Within an actor.

// The reference clock, which always reads 0: x <= 5 is x - zero_clock <= 5.
constexpr ClockId zero_clock{0};

} // namespace model
