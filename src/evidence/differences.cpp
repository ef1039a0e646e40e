#include "evidence/differences.hpp"

#include <algorithm>

namespace evidence {
namespace {

using Limit = Differences::Limit;
using Link = Differences::Link;

Limit operator+(const Limit& a, const Limit& b) {
  return a.finite && b.finite ? Limit{a.ticks + b.ticks, std::min(a.strict + b.strict, 1U << 30U), true} : Limit{};
}

void tighten(Limit& limit, const Limit& other) {
  if (other.finite &&
      (!limit.finite || other.ticks < limit.ticks || (other.ticks == limit.ticks && other.strict > limit.strict))) {
    limit = other;
  }
}

bool is_negative(const Limit& limit) {
  return limit.finite && (limit.ticks < 0 || (limit.ticks == 0 && limit.strict > 0));
}

} // namespace

Differences::Differences(const LinearSystem& system, base::Budget& budget) : links_(system.instants) {
  for (const Inequality& inequality : system.inequalities) {
    add(inequality);
  }
  for (Instant instant = system.instants - 1; instant > 0 && solvable_; --instant) {
    budget.poll(1 + static_cast<std::int64_t>(links_[instant].size()));
    eliminate(instant);
  }
}

void Differences::add(const Inequality& inequality) {
  const std::vector<Term>& terms = inequality.form.terms;
  const Limit limit{-inequality.form.constant, inequality.strict ? 1U : 0U, true};
  if (terms.empty()) {
    solvable_ = solvable_ && !is_negative(limit);
    return;
  }
  std::vector<Link>& links = links_[terms[1].instant];
  auto link = std::ranges::lower_bound(links, terms[0].instant, {}, &Link::earlier);
  if (link == links.end() || link->earlier != terms[0].instant) {
    link = links.insert(link, {.earlier = terms[0].instant});
  }
  tighten(terms[1].factor > 0 ? link->ahead : link->behind, limit);
}

void Differences::eliminate(Instant instant) {
  const std::vector<Link>& links = links_[instant];
  std::vector<Link> merged;
  for (auto near = links.begin(); near != links.end(); ++near) {
    solvable_ = solvable_ && !is_negative(near->ahead + near->behind);
    std::vector<Link>& old = links_[near->earlier];
    auto next = old.begin();
    merged.clear();
    for (auto far = links.begin(); far != near; ++far) {
      const Link through{far->earlier, near->behind + far->ahead, far->behind + near->ahead};
      for (; next != old.end() && next->earlier <= far->earlier; ++next) {
        merged.push_back(*next);
      }
      if (!merged.empty() && merged.back().earlier == far->earlier) {
        tighten(merged.back().ahead, through.ahead);
        tighten(merged.back().behind, through.behind);
      } else if (through.ahead.finite || through.behind.finite) {
        merged.push_back(through);
      }
    }
    merged.insert(merged.end(), next, old.end());
    old = merged;
  }
}

// After the elimination, some shortest path goes only to earlier instants and then only to later ones.
Limit Differences::distance(Instant from, Instant to) const {
  std::vector<Limit> best(links_.size());
  best[from].finite = true;
  for (Instant instant = from; instant > 0; --instant) {
    for (const Link& link : links_[instant]) {
      tighten(best[link.earlier], best[instant] + link.behind);
    }
  }
  for (Instant instant = 1; instant <= to; ++instant) {
    for (const Link& link : links_[instant]) {
      tighten(best[instant], best[link.earlier] + link.ahead);
    }
  }
  return best[to];
}

Window Differences::range(const Form& form) {
  Instant added = 0;
  Instant subtracted = 0;
  for (const Term& term : form.terms) {
    (term.factor > 0 ? added : subtracted) = term.instant;
  }
  Window window;
  if (const Limit limit = distance(subtracted, added); limit.finite) {
    window.cut_above(Exact::fraction(form.constant + limit.ticks), limit.strict > 0);
  }
  if (const Limit limit = distance(added, subtracted); limit.finite) {
    window.cut_below(Exact::fraction(form.constant - limit.ticks), limit.strict > 0);
  }
  return window;
}

std::vector<Exact> Differences::fix(const Chooser& choose) {
  std::vector<Exact> times(1);
  for (Instant instant = 1; instant < links_.size(); ++instant) {
    Window window;
    for (const Link& link : links_[instant]) {
      if (link.behind.finite) {
        window.cut_below(times[link.earlier] - Exact::fraction(link.behind.ticks), link.behind.strict > 0);
      }
    }
    for (const Link& link : links_[instant]) {
      if (!link.ahead.finite) {
        continue;
      }
      const Exact latest = times[link.earlier] + Exact::fraction(link.ahead.ticks);
      window.cut_above(latest, link.ahead.strict > 0);
      // Taking only a fair share of the gap keeps a long chain of strict steps from needing ever more digits.
      if (link.ahead.strict > 1) {
        window.cut_above(window.lower + (latest - window.lower) / link.ahead.strict, false);
      }
    }
    times.push_back(choose(window, times.back()));
  }
  return times;
}

} // namespace evidence
