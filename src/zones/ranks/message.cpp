#include "zones/ranks/message.hpp"

#include <utility>

namespace zones {
namespace {

struct Header {
  model::Op op{};
  std::uint32_t id = 0;
  std::uint32_t extent = 0;
  std::int64_t value = 0;
  std::int64_t upper = 0;
  base::Rational scale;
  std::size_t operands = 0;
};

} // namespace

void put_expr(std::string& message, const model::Expr& expr) {
  put(message, Header{expr->op, expr->id, expr->extent, expr->value, expr->upper, expr->scale, expr->operands.size()});
  for (const model::Expr& operand : expr->operands) {
    put_expr(message, operand);
  }
}

model::Expr Reader::get_expr() {
  const auto header = get<Header>();
  model::Node node{header.op, header.id, header.extent, header.value, header.upper, header.scale};
  while (node.operands.size() < header.operands) {
    node.operands.push_back(get_expr());
  }
  return model::Expr{std::move(node)};
}

} // namespace zones
