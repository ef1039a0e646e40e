#include "product/compose.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "product/action.hpp"
#include "product/flatten.hpp"

namespace product {
namespace {

using model::EventId;
using model::Expr;
using model::Op;
using model::Sync;

constexpr std::size_t max_syncs = 1'000'000;

// The slots of one clock, variable or array.
struct Declaration {
  std::string shape;
  syntax::Position where;
  std::uint32_t first = 0;
};

std::string shape_of(const model::Clock&) {
  return "clock";
}

std::string shape_of(const model::Variable& variable) {
  return fmt::format("int {}..{} = {}", variable.min, variable.max, variable.initial);
}

bool is_private(const model::Clock& clock) {
  return clock.hidden;
}

bool is_private(const model::Variable& variable) {
  return variable.hidden || variable.storage != model::Storage::State;
}

std::string_view stem(std::string_view name) {
  return name.substr(0, name.find('['));
}

class Composer {
public:
  explicit Composer(std::vector<syntax::Diagnostic>& warnings) : warnings_{warnings} {}

  void add(const model::Network& part) {
    if (!result_.processes.empty() && part.in_seconds != result_.in_seconds) {
      throw syntax::InputError{{}, fmt::format("only one of {} and {} has units of time", result_.name, part.name)};
    }
    result_.name += (result_.name.empty() ? "" : "_") + part.name;
    result_.in_seconds = part.in_seconds;
    result_.out_of_range_disables = part.out_of_range_disables;
    const std::vector<std::uint32_t> variables = add_slots(part.variables, result_.variables, 0);
    const std::vector<std::uint32_t> clocks = add_slots(part.clocks, result_.clocks, 1);
    const auto renumber = [&](Expr& tree) {
      tree = model::rewrite(tree, [&](const Expr& expr) {
        if (expr->op != Op::Variable && expr->op != Op::Clock) {
          return expr;
        }
        model::Node node = *expr;
        node.id = (node.op == Op::Clock ? clocks : variables)[node.id];
        return Expr{std::move(node)};
      });
    };
    const std::size_t first_event = result_.events.size();
    const std::size_t first_process = result_.processes.size();
    result_.events.insert(result_.events.end(), part.events.begin(), part.events.end());
    for (model::Process process : part.processes) {
      if (const auto [entry, is_new] = processes_.try_emplace(process.name, process.where);
          !is_new && process.where.source) {
        throw syntax::InputError{
            process.where,
            fmt::format("the process '{}' is also declared at {}", process.name, entry->second.to_string()),
            "rename one of them"};
      }
      std::ranges::for_each(process.locations, renumber, &model::Location::invariant);
      for (model::Edge& edge : process.edges) {
        renumber(edge.guard);
        renumber(edge.update);
        edge.event = base::advance(edge.event, first_event);
      }
      result_.processes.add(std::move(process));
    }

    std::map<std::string, std::vector<Sync>> ways;
    for (const EventId event : part.events.ids()) {
      ways[joint_action(part, {&event, 1})];
    }
    for (Sync sync : all_syncs(part)) {
      std::vector<EventId> events;
      for (model::Partner& partner : sync.partners) {
        events.push_back(std::exchange(partner.event, base::advance(partner.event, first_event)));
        partner.process = base::advance(partner.process, first_process);
      }
      ways[joint_action(part, events)].push_back(std::move(sync));
    }
    for (auto& [action, syncs] : ways) {
      join(action, std::move(syncs), part.name);
    }
  }

  model::Network finish() {
    std::set<std::pair<model::ProcessId, EventId>> used;
    for (const auto& [action, syncs] : ways_) {
      result_.syncs.insert(result_.syncs.end(), syncs.begin(), syncs.end());
    }
    for (const Sync& sync : result_.syncs) {
      for (const model::Partner& partner : sync.partners) {
        used.emplace(partner.process, partner.event);
      }
    }
    for (const model::ProcessId id : result_.processes.ids()) {
      std::erase_if(result_.processes[id].edges,
                    [&](const model::Edge& edge) { return !used.contains({id, edge.event}); });
    }
    return std::move(result_);
  }

private:
  // The new number of each slot. The first `common` slots are the same in every network.
  template <class Table>
  std::vector<std::uint32_t> add_slots(const Table& own, Table& all, std::size_t common) {
    std::vector<std::uint32_t> numbers(common);
    while (numbers.size() < own.size()) {
      const auto first = own.begin() + std::ssize(numbers);
      const auto end = std::find_if(first + 1, own.end(), [&](const auto& slot) {
        return stem(slot.name) != stem(first->name) || is_private(slot) != is_private(*first);
      });
      Declaration declaration{.where = first->where, .first = static_cast<std::uint32_t>(all.size())};
      std::for_each(first, end, [&](const auto& slot) { declaration.shape += slot.name + shape_of(slot); });
      const std::uint32_t number = is_private(*first) ? declaration.first : declare(stem(first->name), declaration);
      if (number == all.size()) {
        all.insert(all.end(), first, end);
      }
      for (std::uint32_t i = 0; i < end - first; ++i) {
        numbers.push_back(number + i);
      }
    }
    return numbers;
  }

  std::uint32_t declare(std::string_view name, const Declaration& declaration) {
    const auto [entry, is_new] = declarations_.try_emplace(std::string{name}, declaration);
    const std::string other = is_new ? "" : entry->second.where.to_string();
    if (entry->second.shape != declaration.shape) {
      throw syntax::InputError{declaration.where, fmt::format("'{}' is declared differently at {}", name, other),
                               "rename one of them, or declare them alike to share it"};
    }
    if (!is_new) {
      warnings_.push_back({declaration.where, fmt::format("'{}' is shared with the declaration at {}", name, other),
                           "rename one of them if they are meant to be two"});
    }
    return entry->second.first;
  }

  void join(const std::string& action, std::vector<Sync> own, const std::string& network) {
    const auto [entry, is_new] = ways_.try_emplace(action);
    std::vector<Sync>& all = entry->second;
    if (is_new || action == "tau") {
      all.insert(all.end(), own.begin(), own.end());
      return;
    }
    if (own.empty() != all.empty()) {
      warnings_.push_back(
          {.message = fmt::format("the event '{}' can never fire: {} declares it but has no edge for it", action,
                                  own.empty() ? network : "a file before " + network)});
    }
    if (own.size() * all.size() > max_syncs) {
      throw base::Unsupported{fmt::format("the event '{}' can fire in more than a million ways", action)};
    }
    for (const Sync& first : std::exchange(all, {})) {
      for (const Sync& second : own) {
        for (const Sync* side : {&first, &second}) {
          if (std::ranges::all_of(side->partners, &model::Partner::optional)) {
            throw base::Unsupported{fmt::format("{}: a synchronisation of optional partners only cannot be shared",
                                                side->where.to_string())};
          }
        }
        auto& partners = all.emplace_back(first).partners;
        partners.insert(partners.end(), second.partners.begin(), second.partners.end());
      }
    }
  }

  std::vector<syntax::Diagnostic>& warnings_;
  model::Network result_;
  std::map<std::string, Declaration> declarations_;
  std::map<std::string, syntax::Position> processes_;
  std::map<std::string, std::vector<Sync>> ways_; // For each action, how it can fire.
};

} // namespace

model::Network compose(const std::vector<model::Network>& networks, std::vector<syntax::Diagnostic>& warnings) {
  Composer composer{warnings};
  for (const model::Network& network : networks) {
    composer.add(network);
  }
  return composer.finish();
}

} // namespace product
