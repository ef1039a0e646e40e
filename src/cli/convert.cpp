// gnomon convert
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Convert : public Command {
public:
  Description describe() override {
    return {"convert",
            "Write the network of clock automata in another format",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"convert is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_convert() {
  return std::make_unique<Convert>();
}

} // namespace cli
