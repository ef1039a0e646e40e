// The objects of a design, with all the variables that one object's code may touch in another.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "uml_time/translation/clock_conditions.hpp"
#include "uml_time/translation/configuration.hpp"
#include "uml_time/translation/fifo.hpp"

namespace uml_time::translation {

// One link, or `self`.
struct Route {
  ObjectId target{};
  const Link* link = nullptr;
  std::set<SignalId> signals; // Those that are sent along it.
  Span latency;
  Fifo in_flight; // Only with latency.

  [[nodiscard]] bool has_latency() const { return link != nullptr && link->latency; }
  [[nodiscard]] bool is_lossy() const { return link != nullptr && link->lossy; }
};

struct IncomingCall {
  ObjectId caller{};
  SignalId operation{};

  friend bool operator==(const IncomingCall&, const IncomingCall&) = default;
};

// A variable that an object does not need is the constant 0.
struct Instance {
  ObjectId id{};
  std::string name;
  const Object* object = nullptr;
  const Chart* chart = nullptr; // Null for passive data.
  Signals* signals = nullptr;
  std::int64_t priority = 0;
  std::map<std::string, Route> routes;

  std::set<std::string> assigned; // The attributes that some action assigns. The others are constants.
  std::shared_ptr<Meanings> attributes = std::make_shared<Meanings>();
  std::unique_ptr<Scope> scope;
  std::optional<Configuration> configuration;

  std::int64_t capacity = 0;
  bool receives = false;
  Fifo queue;
  std::map<SignalId, Expr> waiting_inputs; // For each input that may join the queue, whether it is there.
  std::vector<Expr> arguments;             // Of the event that is being dispatched.

  Expr busy = constant(0);   // In a suspended step.
  bool may_be_kept = false;  // Another object can hold its thread.
  Expr free;                 // Not busy, nor kept from its thread.
  Expr callee = constant(0); // See System::callee_code().
  std::set<ObjectId> callees;
  bool takes_results = false;
  Expr result = constant(0);
  Expr has_result = constant(0);
  std::vector<IncomingCall> calls; // Message::call counts them from 1.
  Expr call = constant(0);         // The one that it is serving.
  Meanings input_facts;            // See query/events.hpp.

  [[nodiscard]] model::ActorId actor() const { return static_cast<model::ActorId>(id); }
  // Throws InputError if the object has no such role.
  [[nodiscard]] const Route& route(const syntax::Ast& role) const;
};

class System {
public:
  // Throws InputError for errors in declarations, roles and signals.
  System(const Design& design, Builder& builder);

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] Builder& builder() const { return builder_; }
  [[nodiscard]] ClockFlags& clock_flags() { return clock_flags_; }
  [[nodiscard]] const std::shared_ptr<const Dictionary>& globals() const { return globals_; }

  [[nodiscard]] std::deque<Instance>& instances() { return instances_; }
  Instance& operator[](ObjectId object) { return instances_[base::index(object)]; }

  [[nodiscard]] static bool share_thread(const Instance& a, const Instance& b);

  // A caller waits for its callee, then is released, and then goes on.
  [[nodiscard]] static std::int64_t callee_code(ObjectId callee) { return static_cast<std::int64_t>(callee) + 1; }
  [[nodiscard]] std::int64_t released_code() const { return std::ssize(instances_) + 1; }
  [[nodiscard]] Expr is_released(const Instance& caller) const { return equals(caller.callee, released_code()); }

  // Set when a <<progress>> state is entered, and cleared by a silent step without delay.
  [[nodiscard]] const Expr& progress() const { return progress_; }

  // The time since the start. It is kept for as long as the `needed` of some call holds.
  model::ClockId time_since_start(const Expr& needed);

private:
  void add_instance(ObjectId id, Scope& scope);
  void survey(Instance& instance, const Action& action);
  void declare_attributes(Instance& instance, Scope& scope);
  void declare_scope(Instance& instance);
  void declare_machine(Instance& instance, Scope& scope);
  void declare_links(Instance& instance);
  void declare_callees();
  [[nodiscard]] Expr lends(const Instance& holder, const Instance& borrower);

  const Design& design_;
  Builder& builder_;
  ClockFlags clock_flags_;
  std::shared_ptr<const Dictionary> globals_;
  std::map<ClassId, Chart> charts_;
  std::map<ClassId, Signals> signals_;
  std::deque<Instance> instances_;
  Expr progress_ = constant(0);
  std::optional<model::VariableId> first_callee_;
  std::optional<model::FunctionId> lends_;
  std::optional<model::ClockId> time_since_start_;
};

} // namespace uml_time::translation
