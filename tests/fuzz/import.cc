// An export, from its bytes to the last moment before its rows would be committed.
#include "index-service/memory/transfer/import.h"

#include "client/tools/record_lines.h"
#include "common/os/text_file.h"
#include "index-service/memory/core/core.h"
#include "index-service/rpc/messages/transfer_records.h"
#include "index-service/storage/sqlite/database.h"
#include "tests/fuzz/target.h"
#include "tests/unit/index-service/fakes.h"

namespace remora::fuzz {
namespace {

constexpr size_t kMaxLineBytes = 4000;

struct Service {
  testing::FakeClock clock;
  testing::FakeBackEnd back_end;
  std::unique_ptr<memory::Core> core =
      memory::Core::Open(
          LoadSettings({{"TASK_QUEUE_ENABLED", "false"}}, {{"REMORA_HOME", Scratch()}}).value(),
          storage::OpenSqliteDatabase(Scratch() / "import.db").value(), clock,
          [this](const auto& /*options*/) { return std::make_unique<testing::FakeEmbedder>(back_end); })
          .value();
};

absl::Status ReadRecords(std::string_view input, memory::RecordSink sink) {
  LineReader lines(File::Open(Save("export.jsonl", input), File::Mode::kRead).value(), kMaxLineBytes);
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<std::string> line, lines.Next());
    if (!line) return absl::OkStatus();
    const std::optional<v1::Record> record = client::RecordFromLine(*line);
    if (!record) continue;
    v1::Record received;
    Require(received.ParseFromString(record->SerializeAsString()), "a record can be sent to the service");
    RETURN_IF_ERROR(sink(lines.line_number(), rpc::ReadRecord(received)));
  }
}

void Run(std::string_view input) {
  static const Service kService;
  const auto keep_nothing = [](storage::Connection& /*writer*/) { return absl::CancelledError(); };
  const absl::Status status =
      memory::Import(*kService.core, {}, {.before_commit = keep_nothing}, [&](memory::RecordSink sink) {
        return ReadRecords(input, sink);
      }).status();
  Require(absl::IsCancelled(status) || absl::IsInvalidArgument(status),
          "an import works, or blames the file, unlike this: " + status.ToString());
}

}  // namespace

Target Import() { return {.name = "import", .run = Run}; }

}  // namespace remora::fuzz
