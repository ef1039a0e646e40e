// Where the symbolic variables and the selects lie among the BDD variables. A bit of a variable has two levels, side
// by side: for its value before a step, and after. A set of data reads only the first.
#pragma once

#include <map>

#include "product/product.hpp"
#include "symbolic/number.hpp"
#include "symbolic/order.hpp"

namespace symbolic {

// What a relation needs in order to change some variables and keep the others.
struct Footprint {
  Bdd before;
  Bdd after;
  Renaming to_after;
  Renaming to_before;
};

class Encoding {
public:
  // The product must outlive it. `ranges` must hold for `predicates` too.
  Encoding(const product::Product& product, const model::Ranges& ranges, const Slots& symbolic,
           std::span<const model::Expr> predicates, base::Budget& budget);

  [[nodiscard]] const product::Product& product() const { return product_; }
  [[nodiscard]] const Slots& symbolic() const { return symbolic_; }
  // Whether it is symbolic, or a select with several values.
  [[nodiscard]] bool has(model::VariableId slot) const { return words_.contains(slot); }
  [[nodiscard]] const Number& number(model::VariableId slot) const { return words_.at(slot).number; }
  // Where the bits of a select stand for one of its values.
  [[nodiscard]] const Bdd& is_valid(model::VariableId select) const { return words_.at(select).is_valid; }
  // The levels of the data before a step, from the top.
  [[nodiscard]] const std::vector<Level>& data_levels() const { return data_levels_; }

  [[nodiscard]] Bdd initial_data() const;
  [[nodiscard]] const Bdd& all_selects() const { return all_selects_; }
  [[nodiscard]] Bdd variables(std::span<const model::VariableId> slots) const;
  // Where each of these variables has that value after a step.
  [[nodiscard]] Bdd become(const std::map<model::VariableId, Number>& values) const;
  [[nodiscard]] const Footprint& footprint(const std::vector<model::VariableId>& changed);

  // A point is a set with one member.
  [[nodiscard]] Bdd pick_point(const Bdd& data) const { return data.pick(all_data_); }
  // The state of the product that has this control and the data of this point.
  [[nodiscard]] std::vector<product::Word> state(product::State control, const Bdd& point) const;

  // Throws TooHard with the symbolic variables that the functions read; if there are none, base::Unsupported.
  [[noreturn]] void give_up(const std::string& what, std::span<const Bdd> functions) const;

private:
  struct Word {
    std::vector<Level> levels;
    Number number;
    Bdd is_valid;
  };

  const product::Product& product_;
  Slots symbolic_;
  std::vector<Bit> order_;
  Table table_;
  std::map<model::VariableId, Word> words_;
  std::vector<Level> data_levels_;
  Bdd all_data_;
  Bdd all_selects_;
  std::map<std::vector<model::VariableId>, Footprint> footprints_;
};

} // namespace symbolic
