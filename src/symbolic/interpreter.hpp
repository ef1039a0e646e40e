// Runs trees on one control state and all data at once. It means what model::evaluate means.
// Where a condition depends on the data, both ways run and their results are joined, so the cost follows the length
// of the code and not the number of paths through it.
#pragma once

#include <array>
#include <map>

#include "symbolic/encoding.hpp"

namespace symbolic {

// The states with some of these data and a valuation of these constraints.
struct Piece {
  Bdd data;
  product::Conjunction clocks;
};
using Pieces = std::vector<Piece>;

// Pieces with equal constraints become one.
void add(Pieces& pieces, Piece piece);
void subtract(Pieces& pieces, const Piece& removed);

class Interpreter {
public:
  using Store = std::map<model::VariableId, Number>;

  // The operands of a test or an assignment of clocks, and one case of them.
  struct ClockCode {
    Bdd data; // Those for which it runs.
    Number first;
    Number second;
    Number amount;
    base::Rational scale;
  };
  struct ClockCase {
    Bdd data;
    model::ClockId first{};
    model::ClockId second{};
    product::Ticks amount = 0;
  };

  // By kind. Under None are the data for which a value out of range disables the step.
  using Faults = std::map<model::FaultKind, Bdd>;

  Interpreter(const Encoding& encoding, product::State control, Bdd data)
      : encoding_{encoding}, network_{encoding.product().network()}, control_{control}, alive_{std::move(data)} {}

  // All of these throw TooHard. Their results are right for the data that are alive afterwards.
  Number value(const model::Expr& expr);
  // As product::Condition reads it, with Op::Stuck as `stuck`.
  [[nodiscard]] Pieces valuations(const model::Expr& condition, bool stuck = false, bool negated = false);
  [[nodiscard]] Number::Cases cases(const Number& number, const Bdd& data) const;
  [[nodiscard]] std::vector<ClockCase> cases(const ClockCode& code, const Bdd& data) const;

  // Gives the edge's selects every value. They are free variables of all that follows.
  void select(const model::Edge& edge);
  void restrict_to(const Bdd& data) { alive_ &= data; }

  // The data that have met no fault.
  [[nodiscard]] const Bdd& alive() const { return alive_; }
  [[nodiscard]] const Faults& faults() const { return faults_; }
  [[nodiscard]] Bdd any_fault() const;
  [[nodiscard]] const Store& written() const { return written_; }
  [[nodiscard]] const std::vector<ClockCode>& clock_assignments() const { return clock_assignments_; }
  // The data for which each is emitted.
  [[nodiscard]] const std::map<model::NoteId, Bdd>& notes() const { return notes_; }

private:
  // Data that have left some code early, and wait to be joined with those that go on.
  struct Exit {
    Bdd selector; // Tells them from those of later exits.
    Bdd data;
    Store written;
    Number value;
  };

  void leave(std::vector<Exit>& exits, const Bdd& selector, const Number& value);
  [[nodiscard]] Number join(std::vector<Exit> exits, Number value);
  void fault(model::FaultKind kind, const Bdd& where);

  [[nodiscard]] Number read(model::VariableId slot) const;
  [[nodiscard]] Number offset(const model::Expr& place);
  [[nodiscard]] Number read(const model::Expr& place);
  void write(model::VariableId slot, const Number& value, const Bdd& where);
  [[nodiscard]] Number assign(const model::Node& node);
  [[nodiscard]] Number binary(const model::Node& node);
  [[nodiscard]] Number connect(const model::Node& node);
  [[nodiscard]] Number branch(const model::Node& node);
  [[nodiscard]] Number loop(const model::Node& node);
  [[nodiscard]] Number call(const model::Node& node);
  [[nodiscard]] ClockCode clock_operands(const model::Node& node);
  void assign_clock(const model::Node& node);
  [[nodiscard]] Pieces clock_test(const model::Node& node, bool negated);
  [[nodiscard]] Pieces clock_connective(const model::Node& node, bool stuck, bool negated);

  const Encoding& encoding_;
  const model::Network& network_;
  product::State control_;
  Bdd alive_;
  Store written_;
  Faults faults_;
  std::vector<Exit> returns_;
  std::vector<ClockCode> clock_assignments_;
  std::map<model::NoteId, Bdd> notes_;
  std::int64_t rounds_ = 0;
};

} // namespace symbolic
