// gnomon certify
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Certify : public Command {
public:
  Description describe() override {
    return {"certify",
            "Re-check a saved proof or trace without the search engine",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"certify is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_certify() {
  return std::make_unique<Certify>();
}

} // namespace cli
