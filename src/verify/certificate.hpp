// Makes the certificate of a batch: for each verdict that has one, a run that shows it or a cover that proves it.
#pragma once

#include <span>

#include "evidence/answer.hpp"
#include "evidence/certificate.hpp"
#include "query/formula.hpp"

namespace verify {

// `answers` are those of `queries`. Covers come from searches of their own, which keep their zones and stop at no
// goal; the limits hold for each. A verdict whose search meets a limit is listed as omitted.
[[nodiscard]] evidence::Certificate make_certificate(const model::Network& network,
                                                     std::span<const query::Query> queries,
                                                     std::span<const evidence::Answer> answers,
                                                     const base::Limits& limits = {});

} // namespace verify
