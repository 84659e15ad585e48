// Against real services, in temporary homes.
#include <gtest/gtest.h>

#include "client/service_client.h"
#include "remora/v1/control.pb.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"

namespace remora::client {
namespace {

class HandoverTest : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_OK(ServiceClient(settings_, {.may_start = false}).StopService()); }

  std::unique_ptr<ServiceClient> Client(std::string_view version) {
    return std::make_unique<ServiceClient>(
        settings_, ServiceClient::Options{.environment = environment_, .version = std::string(version)});
  }

  static int64_t ServicePid(ServiceClient& client) {
    v1::GetStatusResponse status;
    EXPECT_OK(client.Call(proto::Method("GetStatus"), v1::GetStatusRequest(), status));
    return status.pid();
  }

  testing::TempFolder home_;
  Environment environment_ = {{"PATH", REMORA_BIN_DIR},
                              {"REMORA_HOME", home_.path()},
                              {"REMORA_EMBEDDING_MODE", "none"},
                              {"REMORA_IDLE_EXIT_SECONDS", "60"}};
  Settings settings_ = *LoadSettings({}, environment_);
};

TEST_F(HandoverTest, ANewerClientReplacesTheServiceOnceAndOlderOnesFollow) {
  const auto older = Client("0.0.1");
  const int64_t first = ServicePid(*Client(Version()));
  EXPECT_EQ(ServicePid(*older), first);

  const auto newer = Client("999.0.0");
  const int64_t second = ServicePid(*newer);
  EXPECT_NE(second, first);
  for (int turn = 0; turn < 10; ++turn) {
    EXPECT_EQ(ServicePid(*older), second);
    EXPECT_EQ(ServicePid(*newer), second);
  }
}

}  // namespace
}  // namespace remora::client
