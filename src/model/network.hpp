// The network of clock automata: what every input format lowers to, and all that an engine knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/expr.hpp"
#include "model/outline.hpp"

namespace model {

enum class Storage : std::uint8_t {
  State,
  Scratch,  // Locals, parameters and selected values: written before they are read, within one edge.
  Constant, // An entry of a read-only table.
};

// One slot. Arrays and records are runs of consecutive slots of one storage, named "a[2].f".
struct Variable {
  std::string name;
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::int64_t initial = 0;
  Storage storage = Storage::State;
  bool hidden = false;               // Bookkeeping of a translation, which traces leave out.
  std::vector<std::string> literals; // Names of the values 0, 1, ...: an enumeration, or false and true.
  syntax::Position where;
  std::string doubt; // If not empty, why a query that reads it is `unknown`.
};

struct Clock {
  std::string name;
  // Over data and locations. While it is false nothing reads the clock, and a step that makes it true
  // assigns the clock.
  Expr active;
  // Over data and locations. While it is false the clock stands still: it is a stopwatch.
  Expr running;
  bool hidden = false;
  syntax::Position where;
};

// Not recursive, so parameters and locals are ordinary scratch slots.
struct Function {
  std::string name;
  std::vector<VariableId> parameters;
  Expr body;
};

struct Event {
  std::string name;
  std::string action; // What the quotient sees; "tau" for nothing, "a|b" for several.
};

// Ordered: each kind restricts as much as the one before it, and more.
enum class LocationKind : std::uint8_t {
  Ordinary,
  Urgent,    // Time stands still.
  Committed, // The next step must leave a committed location.
  Transient, // The next edge must leave a transient location, as part of the same step: no query sees it.
};

struct Location {
  std::string name;
  LocationKind kind = LocationKind::Ordinary;
  bool initial = false;
  // Once the data are known it must be a conjunction of clock tests. Not read in the middle of a step, while
  // some process is in a transient location.
  Expr invariant;
  std::vector<std::string> labels;
  syntax::Position where;
};

struct Edge {
  LocationId source{};
  LocationId target{};
  EventId event{};                 // The edge fires alone unless a Sync names its process with this event.
  std::vector<VariableId> selects; // Scratch slots; the edge stands for one edge for each choice of their values.
  Expr guard;                      // Changes no state. The guards of a step are all read before its updates.
  Expr channel = constant(0);      // The edges of one synchronisation must agree on this value.
  Expr update;
  syntax::Position where;
};

struct Process {
  std::string name;
  base::IdVector<LocationId, Location> locations;
  base::IdVector<EdgeId, Edge> edges;
  int priority = 0;
  syntax::Position where;
};

struct Partner {
  ProcessId process{};
  EventId event{};
  bool optional = false; // Joins exactly when it has an enabled edge.
};

struct Sync {
  std::vector<Partner> partners; // Distinct processes, in the order of their updates. At least one must fire.
  bool urgent = false;           // Time stands still while its guards hold. They must not test clocks.
  // A step is blocked wherever one of higher rank is possible. The rank is this priority (0 for an edge that
  // fires alone), then the highest priority of the processes that take part.
  int priority = 0;
  syntax::Position where;
};

// What Raise and Checked raise.
struct FaultType {
  FaultKind kind = FaultKind::Range;
  std::string message; // For Checked, a {} stands for the value.
};

// What a reachable fault does to verdicts that no finite run shows.
enum class FaultPolicy : std::uint8_t { Error, Unknown };

struct Network {
  std::string name;
  base::IdVector<VariableId, Variable> variables;
  base::IdVector<ClockId, Clock> clocks{Clock{.name = "0", .hidden = true}}; // Starts with zero_clock.
  base::IdVector<FunctionId, Function> functions;
  base::IdVector<EventId, Event> events;
  base::IdVector<ProcessId, Process> processes;
  std::vector<Sync> syncs;
  std::vector<Expr> invariants; // Hold in every state, like those of locations.
  std::vector<Expr> urgencies;  // Over data and locations: time stands still while one holds.

  base::IdVector<FaultId, FaultType> faults;
  FaultPolicy fault_policy = FaultPolicy::Error;
  bool out_of_range_disables = false; // Assigning a value out of range disables the step, and is no fault.
  Expr deadlock = stuck();            // What `deadlock` means in a query.
  bool in_seconds = false;            // Whether times have a unit.
  std::string doubt;                  // If not empty, why every query is `unknown`.
  Outline outline;

  [[nodiscard]] bool has_stopwatches() const;
};

// Calls `visitor` on every tree that bears on the network's behaviour, function bodies included.
void for_each_expr(const Network& network, const std::function<void(const Expr&)>& visitor);

// For networks that were written as automata: fills the outline with one actor for each process, in order, whose
// vertices and arrows are its locations and edges, and makes each edge emit a Fired note named after its event.
void outline_processes(Network& network);

} // namespace model
