#include "lts/refinement.hpp"

#include <array>
#include <bit>
#include <deque>
#include <numeric>

namespace lts {
namespace {

// Numbers the distinct signatures of one block.
class Signatures {
public:
  // Number 0 is reserved for the states that were not looked at.
  void reset(std::size_t most) {
    arcs_.clear();
    starts_.assign(2, 0);
    slots_.assign(std::bit_ceil(2 * most), 0);
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }

  [[nodiscard]] std::span<const Arc> operator[](std::uint32_t number) const {
    return {arcs_.data() + starts_[number], arcs_.data() + starts_[number + 1]};
  }

  std::uint32_t add(std::span<const Arc> signature) {
    std::uint64_t hash = 0;
    for (const Arc arc : signature) {
      hash = (hash ^ arc.key()) * 0x9E3779B97F4A7C15 + 1;
      hash ^= hash >> 32U;
    }
    for (;; ++hash) {
      std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == 0) {
        slot = size();
        arcs_.insert(arcs_.end(), signature.begin(), signature.end());
        starts_.push_back(static_cast<std::uint32_t>(arcs_.size()));
        return slot;
      }
      if (std::ranges::equal((*this)[slot], signature)) {
        return slot;
      }
    }
  }

private:
  std::vector<Arc> arcs_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> slots_;
};

// Invariant: the clean states of a block agree on their signature. A dirty state has a step into a block that is
// newer than that signature, or an inert step to a dirty state, so it differs from every clean one.
class Refiner {
public:
  Refiner(const Graph& graph, Internal internal)
      : graph_{graph}, reverse_{graph.reversed()}, internal_{internal}, members_(graph.states()),
        places_(graph.states()), pieces_(graph.states()), blocks_(graph.states()), births_(1),
        ranges_{{.begin = 0, .dirty = 0, .end = graph.states()}} {
    std::iota(members_.begin(), members_.end(), 0);
    std::iota(places_.begin(), places_.end(), 0);
  }

  Partition run(base::Budget& budget) {
    waiting_[0].push_back(0);
    const auto has_work = [](const std::deque<Block>& queue) { return !queue.empty(); };
    for (auto* queue = waiting_.begin(); queue != waiting_.end(); queue = std::ranges::find_if(waiting_, has_work)) {
      const Block block = queue->front();
      queue->pop_front();
      budget.poll(1 + (ranges_[block].end - ranges_[block].dirty) / 16);
      sign(block);
      split(block);
    }
    return {std::move(blocks_), std::move(births_)};
  }

private:
  // A block's place in members_: clean states, then dirty ones.
  struct Range {
    std::uint32_t begin;
    std::uint32_t dirty;
    std::uint32_t end;
    std::uint32_t cost = 0; // Of the last look at it, as a power of 16.
  };

  struct Piece {
    std::uint32_t size = 0;
    std::uint32_t work = 0;
    std::uint32_t end = 0;
  };

  // Blocks inside a signature are told from pieces by this bit.
  static constexpr State old_block = State{1} << 31U;

  [[nodiscard]] bool is_inert(Arc arc, Block block) const {
    return arc.label == tau && internal_ != Internal::Visible && blocks_[arc.target] == block;
  }

  void make_dirty(State state, Range& range) {
    if (const std::uint32_t place = places_[state]; place < range.dirty) {
      const State other = members_[--range.dirty];
      members_[place] = other;
      places_[other] = place;
      members_[range.dirty] = state;
      places_[state] = range.dirty;
    }
  }

  void spread_along_inert_steps(Block block) {
    Range& range = ranges_[block];
    for (std::uint32_t place = range.end; place > range.dirty; --place) {
      for (const Arc arc : reverse_.arcs(members_[place - 1], tau)) {
        if (blocks_[arc.target] == block) {
          make_dirty(arc.target, range);
        }
      }
    }
  }

  // Whether a state with the signature in signature_ belongs to the piece that its inert step `inert` leads to.
  [[nodiscard]] bool is_absorbed(std::vector<Arc>::const_iterator inert) const {
    const std::span<const Arc> theirs = signatures_[inert->target];
    if (internal_ == Internal::Waiting) {
      const bool waits = !theirs.empty() && theirs.front().label == tau;
      return std::ranges::equal(std::span{signature_}.subspan(1), theirs.subspan(waits ? 1 : 0));
    }
    return std::ranges::all_of(signature_,
                               [&](Arc arc) { return arc == *inert || std::ranges::binary_search(theirs, arc); });
  }

  std::uint32_t piece_of(State state, Block block) {
    const std::uint32_t first_dirty = ranges_[block].dirty;
    signature_.clear();
    for (const Arc arc : graph_.arcs(state)) {
      if (is_inert(arc, block)) {
        signature_.push_back({tau, places_[arc.target] < first_dirty ? 0 : pieces_[arc.target]});
      } else {
        signature_.push_back({arc.label, blocks_[arc.target] | old_block});
      }
    }
    make_set(signature_);
    // Only the newest piece can have steps to all the others.
    const auto inert_end = std::ranges::lower_bound(signature_, Arc{tau, old_block});
    if (inert_end != signature_.begin() && inert_end[-1].target != 0 && is_absorbed(inert_end - 1)) {
      return inert_end[-1].target;
    }
    return signatures_.add(signature_);
  }

  // Fills dirty_, and pieces_ for those states.
  void sign(Block block) {
    if (internal_ != Internal::Visible) {
      spread_along_inert_steps(block);
    }
    const Range& range = ranges_[block];
    dirty_.assign(members_.begin() + range.dirty, members_.begin() + range.end);
    if (internal_ != Internal::Visible) {
      std::sort(dirty_.begin(), dirty_.end());
    }
    signatures_.reset(dirty_.size());
    for (const State state : dirty_) {
      pieces_[state] = piece_of(state, block);
    }
  }

  void split(Block block) {
    const Range whole = ranges_[block];
    sizes_.assign(signatures_.size(), {});
    sizes_[0].size = whole.dirty - whole.begin;
    for (const State state : dirty_) {
      Piece& piece = sizes_[pieces_[state]];
      const auto work = static_cast<std::uint32_t>(graph_.arcs(state).size());
      ++piece.size;
      piece.work += work;
      sizes_[0].work += work;
    }
    sizes_[0].end = whole.dirty;
    for (std::uint32_t piece = 1, begin = whole.dirty; piece < sizes_.size(); begin += sizes_[piece++].size) {
      sizes_[piece].end = begin;
    }
    for (const State state : dirty_) {
      places_[state] = sizes_[pieces_[state]].end++;
      members_[places_[state]] = state;
    }

    const auto largest =
        static_cast<std::uint32_t>(std::ranges::max_element(sizes_, {}, &Piece::size) - sizes_.begin());
    const auto first_new = static_cast<Block>(ranges_.size());
    ++splits_;
    for (std::uint32_t rank = 0; rank < sizes_.size(); ++rank) {
      const Piece& piece = sizes_[rank];
      const Range range{piece.end - piece.size, piece.end, piece.end,
                        static_cast<std::uint32_t>(std::bit_width(piece.work)) / 4};
      if (rank == largest) {
        ranges_[block] = range;
      } else if (piece.size > 0) {
        for (std::uint32_t place = range.begin; place < range.end; ++place) {
          blocks_[members_[place]] = static_cast<Block>(ranges_.size());
        }
        ranges_.push_back(range);
        births_.push_back({block, splits_, rank, largest});
      }
    }
    dirty_.clear();
    for (Block moved = first_new; moved < ranges_.size(); ++moved) {
      dirty_.insert(dirty_.end(), members_.begin() + ranges_[moved].begin, members_.begin() + ranges_[moved].end);
    }
    for (const State state : dirty_) {
      disturb_predecessors(state);
    }
  }

  void disturb_predecessors(State moved) {
    for (const Arc arc : reverse_.arcs(moved)) {
      const Block block = blocks_[arc.target];
      Range& range = ranges_[block];
      if (range.end - range.begin > 1 && !is_inert(arc, blocks_[moved])) {
        if (range.dirty == range.end) {
          waiting_[range.cost].push_back(block);
        }
        make_dirty(arc.target, range);
      }
    }
  }

  const Graph& graph_;
  Graph reverse_;
  Internal internal_;
  std::vector<State> members_;
  std::vector<std::uint32_t> places_; // For each state, in members_.
  std::vector<std::uint32_t> pieces_; // For each dirty state of the block that is being split.
  std::vector<Block> blocks_;
  std::vector<Birth> births_;
  std::vector<Range> ranges_;
  std::uint32_t splits_ = 0;
  // By cost, cheapest first: a chain then falls apart before the large blocks that lead into it are looked at.
  std::array<std::deque<Block>, 9> waiting_;

  Signatures signatures_;
  std::vector<Arc> signature_;
  std::vector<State> dirty_;
  std::vector<Piece> sizes_;
};

} // namespace

Block Partition::block_after(std::uint32_t split, State state) const {
  Block block = blocks[state];
  while (births[block].split > split) {
    block = births[block].parent;
  }
  return block;
}

Partition refine(const Graph& graph, Internal internal, base::Budget& budget) {
  return Refiner{graph, internal}.run(budget);
}

} // namespace lts
