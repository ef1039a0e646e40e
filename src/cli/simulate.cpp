// gnomon simulate
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Simulate : public Command {
public:
  Description describe() override {
    return {"simulate",
            "Run at random, step by step, or along a saved trace",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"simulate is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_simulate() {
  return std::make_unique<Simulate>();
}

} // namespace cli
