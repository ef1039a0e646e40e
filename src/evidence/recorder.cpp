#include "evidence/recorder.hpp"

#include <utility>

namespace evidence {

std::string spell(std::int64_t value, const std::vector<std::string>& literals) {
  return value >= 0 && std::cmp_less(value, literals.size()) ? literals[static_cast<std::size_t>(value)]
                                                             : std::to_string(value);
}

Recorder::Recorder(const product::Product& product, std::size_t initial)
    : run_{product, initial}, trace_{.script = {.initial = initial}}, shown_(product.network().variables.size()) {
  if (!product.is_transient(run_.state())) {
    record({});
  }
}

void Recorder::take(std::uint32_t step) {
  Choice taken = run_.take(step);
  trace_.script.cues.push_back({run_.now().to_string(), step});
  if (trace_.moments.empty()) {
    taken.firings.clear();
  }
  record({.firings = std::move(taken.firings), .notes = std::move(taken.notes)});
}

void Recorder::mark(std::string text) {
  if (!trace_.moments.empty()) {
    record({.mark = std::move(text)});
  }
}

void Recorder::record(Moment moment) {
  const model::Network& network = run_.product().network();
  moment.time = run_.now().to_string();
  for (const model::VariableId slot : network.variables.ids()) {
    const model::Variable& variable = network.variables[slot];
    if (variable.storage == model::Storage::State && !variable.hidden) {
      const std::int64_t value = run_.product().layout().value(run_.state(), slot);
      if (std::exchange(shown_[slot], value) != value || trace_.moments.empty()) {
        moment.changes.push_back({variable.name, spell(value, variable.literals)});
      }
    }
  }
  for (const model::ClockId id : network.clocks.ids()) {
    if (const model::Clock& clock = network.clocks[id]; !clock.hidden && run_.holds(clock.active)) {
      moment.clocks.push_back({clock.name, run_.value(id).to_string()});
    }
  }
  for (const model::Actor& actor : network.outline.actors) {
    std::vector<model::VertexId>& active = moment.active.emplace_back();
    for (const model::VertexId vertex : actor.vertices.ids()) {
      if (run_.holds(actor.vertices[vertex].active)) {
        active.push_back(vertex);
      }
    }
  }
  trace_.moments.push_back(std::move(moment));
}

Trace Recorder::finish(product::Ending ending) {
  const bool loops = ending == product::Ending::Loop || ending == product::Ending::ZenoLoop;
  trace_.script.end = run_.now().to_string();
  if (trace_.moments.empty()) {
    record({});
  } else if (!loops && trace_.moments.back().time != trace_.script.end) {
    mark("time passes");
  }
  for (const model::Remark& remark : run_.product().network().outline.remarks) {
    if (!run_.holds(remark.condition)) {
      continue;
    }
    std::string& text = trace_.remarks.emplace_back(remark.text);
    std::size_t hole = 0;
    for (const model::Remark::Value& value : remark.values) {
      if (hole = text.find("{}", hole); hole != std::string::npos) {
        const std::string filling = spell(run_.evaluate(value.expr), value.literals);
        text.replace(hole, 2, filling);
        hole += filling.size();
      }
    }
  }
  trace_.ending = ending;
  trace_.fault = run_.fault();
  return std::move(trace_);
}

} // namespace evidence
