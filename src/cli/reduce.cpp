// gnomon reduce
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Reduce : public Command {
public:
  Description describe() override {
    return {"reduce",
            "Write the time-abstracting quotient",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"reduce is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_reduce() {
  return std::make_unique<Reduce>();
}

} // namespace cli
