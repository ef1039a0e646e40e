#include "symbolic/route.hpp"

#include <algorithm>
#include <stdexcept>

namespace symbolic {
namespace {

Bdd with_selects(const Arc& arc) {
  return arc.note ? arc.effect->with_selects & arc.effect->notes.at(*arc.note) : arc.effect->with_selects;
}

Bdd relation(const Encoding& encoding, const Arc& arc) {
  return arc.note ? with_selects(arc).exists(encoding.all_selects()) : arc.effect->relation;
}

Bdd image(const Encoding& encoding, const Arc& arc, const Bdd& before) {
  const Footprint& changed = *arc.effect->changed;
  const Bdd moved = before.and_exists(relation(encoding, arc), changed.before);
  return changed.before.is_true() ? moved : moved.renamed(changed.to_before);
}

// Fills in the values of the selects with which the arc leads from one point to another.
std::vector<product::Pick> picks_between(const Encoding& encoding, const Arc& arc, const Bdd& from, const Bdd& to) {
  const Bdd values =
      (with_selects(arc) & from & to.renamed(arc.effect->changed->to_after)).pick(encoding.all_selects());
  const model::Network& network = encoding.product().network();
  std::vector<product::Pick> picks = arc.link->picks;
  for (product::Pick& pick : picks) {
    for (const model::VariableId slot : network.processes[pick.process].edges[pick.edge].selects) {
      pick.selects.push_back(encoding.has(slot) ? encoding.number(slot).extreme(values, true).first
                                                : network.variables[slot].min);
    }
  }
  return picks;
}

} // namespace

Bdd preimage(const Encoding& encoding, const Arc& arc, const Bdd& after) {
  const Footprint& changed = *arc.effect->changed;
  return (changed.after.is_true() ? after : after.renamed(changed.to_after))
      .and_exists(relation(encoding, arc), changed.after);
}

Route::Route(std::span<const Arc> arcs, std::size_t end) : end_{end} {
  std::set<std::size_t> useful{end};
  for (std::size_t known = 0; std::exchange(known, useful.size()) != useful.size();) {
    for (const Arc& arc : arcs | std::views::reverse) {
      if (useful.contains(arc.to)) {
        useful.insert(arc.from);
      }
    }
  }
  std::ranges::copy_if(arcs, std::back_inserter(arcs_), [&](const Arc& arc) { return useful.contains(arc.to); });
}

Bdd Route::flow(const Encoding& encoding, const Bdd& start, bool forward, Log* log) const {
  std::map<std::size_t, Bdd> at{{forward ? 0 : end_, start}};
  std::vector<Bdd> passed(arcs_.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t k = 0; k < arcs_.size(); ++k) {
      const std::size_t i = forward ? k : arcs_.size() - 1 - k;
      const Arc& arc = arcs_[i];
      const Bdd& here = at[forward ? arc.from : arc.to];
      if (here == passed[i]) {
        continue;
      }
      Table::poll();
      moved = true;
      passed[i] = here;
      const Bdd there = forward ? symbolic::image(encoding, arc, here) : symbolic::preimage(encoding, arc, here);
      at[forward ? arc.to : arc.from] |= there;
      if (log != nullptr) {
        log->emplace_back(&arc, there);
      }
    }
  }
  return at[forward ? end_ : 0];
}

bool Route::starts_like(const Route& other, const model::Network& network) const {
  if (arcs_.empty() || other.arcs_.empty()) {
    return false;
  }
  const auto place = [&](const Route& route) {
    const product::Pick& pick = route.arcs_.front().link->picks.front();
    const syntax::Position& where = network.processes[pick.process].edges[pick.edge].where;
    return std::pair{pick.process, where.source ? std::optional{where.offset} : std::nullopt};
  };
  return place(*this).second && place(*this) == place(other);
}

Bdd Route::image(const Encoding& encoding, const Bdd& before) const {
  return flow(encoding, before, true, nullptr);
}

Bdd Route::preimage(const Encoding& encoding, const Bdd& after) const {
  return flow(encoding, after, false, nullptr);
}

std::set<model::NoteId> Route::notes() const {
  std::set<model::NoteId> result;
  for (const Arc& arc : arcs_) {
    std::ranges::copy(arc.effect->notes | std::views::keys, std::inserter(result, result.end()));
  }
  return result;
}

// Each stage becomes two: before the note and after it.
Route Route::emitting(model::NoteId note) const {
  std::vector<Arc> arcs;
  for (const Arc& arc : arcs_) {
    arcs.push_back({2 * arc.from, 2 * arc.to, arc.link, arc.effect});
    arcs.push_back({2 * arc.from + 1, 2 * arc.to + 1, arc.link, arc.effect});
    if (arc.effect->notes.contains(note)) {
      arcs.push_back({2 * arc.from, 2 * arc.to + 1, arc.link, arc.effect, note});
    }
  }
  return {arcs, 2 * end_ + 1};
}

// The first entry of the log that holds a point comes after one that holds its predecessor, so this ends.
std::vector<product::Pick> Route::picks(const Encoding& encoding, const Bdd& before, const Bdd& after) const {
  Log log;
  std::ignore = flow(encoding, before, true, &log);
  const auto first_in = [&](std::size_t stage, const Bdd& wanted) {
    const auto entry = std::ranges::find_if(
        log, [&](const auto& each) { return each.first->to == stage && each.second.meets(wanted); });
    if (entry == log.end()) {
      throw std::logic_error{"a step that the BDDs promised does not exist"};
    }
    return std::pair{entry->first, encoding.pick_point(entry->second & wanted)};
  };
  std::vector<product::Pick> result;
  for (auto [arc, point] = first_in(end_, after); arc != nullptr;) {
    const auto [earlier, from] = arc->from == 0 ? std::pair<const Arc*, Bdd>{nullptr, before}
                                                : first_in(arc->from, symbolic::preimage(encoding, *arc, point));
    const std::vector<product::Pick> picks = picks_between(encoding, *arc, from, point);
    result.insert(result.begin(), picks.begin(), picks.end());
    arc = earlier;
    point = from;
  }
  return result;
}

} // namespace symbolic
