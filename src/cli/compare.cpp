// gnomon compare
#include "base/errors.hpp"
#include "cli/session.hpp"

namespace cli {
namespace {

class Compare : public Command {
public:
  Description describe() override {
    return {"compare",
            "Compare two models or .aut files",
            {{.names = "MODEL", .target = &model_, .help = "The model", .required = true}}};
  }

  Status run(Session& /*session*/) override { throw base::Unsupported{"compare is not available in this version"}; }

private:
  std::string model_;
};

} // namespace

std::unique_ptr<Command> make_compare() {
  return std::make_unique<Compare>();
}

} // namespace cli
