#include "index-service/memory/records/mirror.h"

#include "common/os/process.h"
#include "common/store/sourced.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/store_info.h"

namespace remora::memory {

using storage::Connection;

absl::StatusOr<std::string> StoreId(Core& core) {
  constexpr std::string_view kName = "store_id";
  const auto find = [&](Connection& connection) { return storage::StoreInfo(connection).Find(kName); };
  ASSIGN_OR_RETURN(std::optional<std::string> id, core.Read(find));
  if (id) return *id;
  RETURN_IF_ERROR(core.Write([&](Connection& connection) -> absl::Status {
    RETURN_IF_ERROR(connection.Exclude(kName));
    ASSIGN_OR_RETURN(id, find(connection));
    if (!id) id = fmt::format("{:016x}", RandomBits());
    return storage::StoreInfo(connection).Put(kName, *id);
  }));
  return *id;
}

absl::StatusOr<std::string> PositionOf(Core& core, const std::string& agent) {
  ASSIGN_OR_RETURN(const storage::LogPosition position, core.Read([&](Connection& connection) {
    return storage::ChangeLog(connection).Position(agent);
  }));
  return fmt::format("{}.{}", position.epoch, position.revision);
}

absl::Status ForEachCurated(Core& core, const std::string& agent,
                            absl::FunctionRef<absl::Status(storage::Memory&)> visit) {
  const absl::Time now = core.now();
  const storage::RecordFilter filter{.agent = agent, .tier = Tier::kCurated};
  return core.Read([&](Connection& snapshot) {
    return storage::MemoryTable(snapshot).ForEach(filter, [&](storage::Memory& memory) {
      if (IsCommit(memory.traits)) return absl::OkStatus();
      const Currency currency = memory.traits.validity.At(now);
      return currency == Currency::kCurrent || currency == Currency::kRetired ? visit(memory)
                                                                              : absl::OkStatus();
    });
  });
}

}  // namespace remora::memory
