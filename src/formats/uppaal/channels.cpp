#include "formats/uppaal/channels.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/core.h>

#include "formats/checks.hpp"

namespace formats::uppaal {
namespace {

using model::Edge;
using model::EventId;
using model::Op;
using model::ProcessId;

// Writing out pays while the synchronisations that it adds are few: a state may try each of them.
constexpr std::size_t max_written_channels = 16;
constexpr std::size_t max_written_syncs = 512;
constexpr std::int64_t max_partners = 20'000'000;

// The edges of one process that share an event.
struct Port {
  ProcessId process{};
  EventId event{};
  std::uint32_t first = 0; // The channels that they may use.
  std::uint32_t last = 0;
};

// An array of channels, or a single one.
struct Bundle {
  // The processes that index it by data; the receivers first.
  std::array<std::set<ProcessId>, 2> varying;
  std::size_t widest = 0;
  bool has_mixed_priorities = false;
  std::array<std::vector<Port>, 2> ports; // In system order.
};

class Connector {
public:
  Connector(model::Network& network, const std::vector<Channel>& channels, Origins& origins)
      : network_{network}, channels_{channels}, origins_{origins} {}

  void run() {
    network_.events.add({"tau", "tau"});
    for_each_use([&](ProcessId process, Edge& edge, Origin& origin) { survey(process, edge, origin); });
    std::ranges::for_each(network_.processes.ids(), [&](ProcessId process) { write_out(process); });
    for_each_use([&](ProcessId process, Edge& edge, Origin& origin) { add_to_port(process, edge, origin); });
    for (const auto& [column, bundle] : bundles_) {
      add_syncs(bundle);
    }
    // An edge that no synchronisation names would fire alone.
    for_each_use([&](ProcessId process, Edge& edge, Origin&) {
      if (!connected_.contains({process, edge.event})) {
        edge.guard = model::constant(0);
      }
    });
  }

private:
  void for_each_use(const std::function<void(ProcessId, Edge&, Origin&)>& visitor) {
    for (const ProcessId process : network_.processes.ids()) {
      for (const model::EdgeId edge : origins_[process].ids()) {
        if (origins_[process][edge].count > 0) {
          visitor(process, network_.processes[process].edges[edge], origins_[process][edge]);
        }
      }
    }
  }

  Bundle& bundle_of(const Origin& origin) { return bundles_[channels_[origin.first].column]; }

  static void fix_channel(Edge& edge, Origin& origin, std::int64_t offset) {
    origin.first += static_cast<std::uint32_t>(offset);
    origin.count = 1;
    edge.channel = model::constant(0);
  }

  void survey(ProcessId process, Edge& edge, Origin& origin) {
    if (channels_[origin.first].is_urgent && model::depends_on_clocks(edge.guard)) {
      throw syntax::InputError{edge.where, "an edge on an urgent channel cannot test a clock",
                               "move the test to an edge of its own"};
    }
    if (model::is_constant(edge.channel)) {
      fix_channel(edge, origin, edge.channel->value);
      return;
    }
    Bundle& bundle = bundle_of(origin);
    if (bundle.widest == 0) {
      const Channel& head = channels_[channels_[origin.first].column];
      for (std::size_t i = head.column; i < channels_.size() && channels_[i].column == head.column; ++i) {
        bundle.has_mixed_priorities = bundle.has_mixed_priorities || channels_[i].priority != head.priority;
      }
    }
    bundle.varying[origin.sends ? 1 : 0].insert(process);
    bundle.widest = std::max<std::size_t>(bundle.widest, origin.count);
  }

  static bool is_written_out(const Bundle& bundle) {
    return bundle.has_mixed_priorities ||
           (bundle.widest <= max_written_channels &&
            bundle.widest * bundle.varying[0].size() * bundle.varying[1].size() <= max_written_syncs);
  }

  void write_out(ProcessId process) {
    auto& edges = network_.processes[process].edges;
    const auto old_edges = std::exchange(edges, {});
    const auto old_origins = std::exchange(origins_[process], {});
    for (const model::EdgeId id : old_edges.ids()) {
      const Edge& edge = old_edges[id];
      const bool is_split = !model::is_constant(edge.channel) && is_written_out(bundle_of(old_origins[id]));
      for (std::int64_t i = 0; i < (is_split ? old_origins[id].count : 1); ++i) {
        Edge& copy = edges.emplace_back(edge);
        Origin& origin = origins_[process].emplace_back(old_origins[id]);
        if (is_split) {
          copy.guard = model::all_of({edge.guard, model::binary(Op::Equal, edge.channel, model::constant(i))});
          fix_channel(copy, origin, i);
        }
      }
    }
  }

  // A process joins a broadcast through one event, so it needs a single port for all that a sender may choose.
  void add_to_port(ProcessId process, Edge& edge, const Origin& origin) {
    Bundle& bundle = bundle_of(origin);
    const Channel& channel = channels_[origin.first];
    const std::size_t side = origin.sends ? 1 : 0;
    const bool is_grouped = !is_written_out(bundle);
    const bool is_whole = is_grouped && (bundle.varying[side].contains(process) ||
                                         (channel.is_broadcast && !origin.sends && !bundle.varying[1].empty()));
    const std::string name = is_whole ? any_element(channels_[channel.column].name) : channel.name;
    const auto [event, is_new_event] =
        events_.try_emplace(name + (origin.sends ? "!" : "?"), network_.events.next_id());
    if (is_new_event) {
      network_.events.add({event->first, name});
    }
    edge.event = event->second;
    if (is_grouped) {
      edge.channel = model::binary(Op::Add, edge.channel, model::constant(origin.first - channel.column));
    }
    std::vector<Port>& ports = bundle.ports[side];
    const auto [number, is_new_port] = port_numbers_.try_emplace({process, edge.event}, ports.size());
    if (is_new_port) {
      ports.push_back({process, edge.event, origin.first, origin.first});
    }
    Port& port = ports[number->second];
    port.first = std::min(port.first, origin.first);
    port.last = std::max(port.last, origin.first + origin.count - 1);
  }

  // go[0] becomes go[*].
  static std::string any_element(const std::string& name) {
    std::string result;
    bool inside = false;
    for (const char c : name) {
      inside = inside && c != ']';
      result += inside ? "" : c == '[' ? "[*" : std::string(1, c);
      inside = inside || c == '[';
    }
    return result;
  }

  void add_syncs(const Bundle& bundle) {
    std::map<std::uint32_t, std::vector<const Port*>> narrow;
    std::vector<const Port*> wide;
    std::vector<const Port*> all;
    for (const Port& receiver : bundle.ports[0]) {
      (receiver.first == receiver.last ? narrow[receiver.first] : wide).push_back(&receiver);
      all.push_back(&receiver);
    }
    for (const Port& sender : bundle.ports[1]) {
      std::vector<const Port*> receivers;
      std::ranges::merge(sender.first == sender.last ? narrow[sender.first] : all,
                         sender.first == sender.last ? std::span{wide} : std::span<const Port*>{},
                         std::back_inserter(receivers));
      std::erase_if(receivers, [&](const Port* receiver) {
        return receiver->process == sender.process || receiver->last < sender.first || receiver->first > sender.last;
      });
      if (channels_[sender.first].is_broadcast) {
        add_sync(sender, receivers);
      } else {
        std::ranges::for_each(receivers, [&](const Port* receiver) { add_sync(sender, {&receiver, 1}); });
      }
    }
  }

  void add_sync(const Port& sender, std::span<const Port* const> receivers) {
    const Channel& channel = channels_[sender.first];
    model::Sync sync{.partners = {{sender.process, sender.event}},
                     .urgent = channel.is_urgent,
                     .priority = channel.priority,
                     .where = network_.processes[sender.process].where};
    for (const Port* receiver : receivers) {
      sync.partners.push_back({receiver->process, receiver->event, channel.is_broadcast});
    }
    require_room(partners_, std::ssize(sync.partners), max_partners, "partners in synchronisations", sync.where);
    partners_ += sync.partners.size();
    for (const model::Partner& partner : sync.partners) {
      connected_.emplace(partner.process, partner.event);
    }
    network_.syncs.push_back(std::move(sync));
  }

  model::Network& network_;
  const std::vector<Channel>& channels_;
  Origins& origins_;
  std::map<std::uint32_t, Bundle> bundles_; // By column.
  std::map<std::string, EventId> events_;
  std::map<std::pair<ProcessId, EventId>, std::size_t> port_numbers_;
  std::set<std::pair<ProcessId, EventId>> connected_;
  std::size_t partners_ = 0;
};

} // namespace

void connect_channels(model::Network& network, const std::vector<Channel>& channels, Origins& origins) {
  Connector{network, channels, origins}.run();
}

} // namespace formats::uppaal
