// gnomon product
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Product : public Command {
public:
  Description describe() override {
    return {"product",
            "Write the synchronised product as one timed automaton",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"product is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_product() {
  return std::make_unique<Product>();
}

} // namespace cli
