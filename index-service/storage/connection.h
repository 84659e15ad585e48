// The interface between the tables, which are written once in portable SQL, and a database engine.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/time/time.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/status.h"
#include "common/store/record_ref.h"

namespace remora::storage {

struct Blob {
  std::string_view bytes;
};

// The argument for a placeholder: $1, $2 and so on. It borrows its text.
class Value {
 public:
  using Variant = std::variant<std::monostate, int64_t, double, std::string_view, Blob>;

  // NOLINTBEGIN(google-explicit-constructor): arguments are written as plain lists.
  Value() = default;
  template <std::integral Integer>
  Value(Integer number) : value_(static_cast<int64_t>(number)) {}
  Value(double number) : value_(number) {}
  Value(const char* text) : value_(std::string_view(text)) {}
  Value(std::string_view text) : value_(text) {}
  Value(const std::string& text) : value_(std::string_view(text)) {}
  Value(Blob blob) : value_(blob) {}
  Value(RecordKind kind) : value_(static_cast<int64_t>(kind)) {}
  Value(absl::Time time) : value_(absl::ToUnixMicros(time)) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  // NOLINTEND(google-explicit-constructor)

  const Variant& get() const { return value_; }

 private:
  Variant value_;
};

using Values = std::vector<Value>;

// One row of a result. Views last until the callback returns.
class Row {
 public:
  virtual ~Row() = default;
  virtual bool IsNull(int column) const = 0;
  virtual int64_t Integer(int column) const = 0;
  virtual std::string_view Bytes(int column) const = 0;  // Of a text or a blob; empty for NULL.

  std::string Text(int column) const { return std::string(Bytes(column)); }
  std::optional<std::string> OptionalText(int column) const {
    return IsNull(column) ? std::nullopt : std::optional(Text(column));
  }
  bool Flag(int column) const { return Integer(column) != 0; }
  absl::Time Time(int column) const { return absl::FromUnixMicros(Integer(column)); }
  // From a kind in `column` and an id in the next.
  RecordRef Ref(int column) const { return {static_cast<RecordKind>(Integer(column)), Integer(column + 1)}; }
};

// Returns whether to go on.
template <typename... Args>
using Visitor = absl::FunctionRef<bool(Args...)>;

class Engine;

// A connection inside a transaction, for one thread. A visitor may run further statements.
//
// On a shared store, write transactions run side by side, and each statement sees what has been committed by
// then. So what a write reads stays true only under a lock: its agent's (ChangeLog::Lock), or Exclude.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const Engine& engine() const = 0;

  // Takes the lock named `subject`, waiting if need be, and holds it to the end of the transaction.
  virtual absl::Status Exclude(std::string_view subject) = 0;
  // Waits for every other write to end, and lets none begin until this one has.
  virtual absl::Status ExcludeAll() = 0;

  // For a SELECT of any size. Memory does not grow with it, and stopping early saves the rest of the work.
  virtual absl::Status Query(std::string_view sql, const Values& arguments, Visitor<const Row&> visit) = 0;
  // For any statement whose rows fit in memory. It may cost fewer round trips.
  virtual absl::Status QueryAtOnce(std::string_view sql, const Values& arguments, Visitor<const Row&> visit) {
    return Query(sql, arguments, visit);
  }

  // Returns how many rows the statement changed.
  virtual absl::StatusOr<int64_t> Change(std::string_view sql, const Values& arguments) = 0;

  // Inserts one row into a table with a generated `id`, and returns it.
  virtual absl::StatusOr<int64_t> Insert(std::string_view sql, const Values& arguments) = 0;

  // Visits, highest first, the ids of `agent`'s records that may contain `fragment`, ignoring case. Each
  // engine has its own substring index, which may give false matches: the caller checks each.
  virtual absl::Status ProposeContaining(RecordKind kind, std::string_view agent, std::string_view fragment,
                                         Visitor<int64_t> visit) = 0;

  absl::Status Run(std::string_view sql, const Values& arguments = {}) {
    return Change(sql, arguments).status();
  }

  // Every row, as `read` converts it.
  template <typename Read>
  auto All(std::string_view sql, const Values& arguments, Read read)
      -> absl::StatusOr<std::vector<std::invoke_result_t<Read, const Row&>>> {
    std::vector<std::invoke_result_t<Read, const Row&>> rows;
    RETURN_IF_ERROR(QueryAtOnce(sql, arguments, [&](const Row& row) {
      rows.push_back(read(row));
      return true;
    }));
    return rows;
  }

  // The first row, if there is one.
  template <typename Read>
  auto First(std::string_view sql, const Values& arguments, Read read)
      -> absl::StatusOr<std::optional<std::invoke_result_t<Read, const Row&>>> {
    std::optional<std::invoke_result_t<Read, const Row&>> first;
    RETURN_IF_ERROR(QueryAtOnce(sql, arguments, [&](const Row& row) {
      first = read(row);
      return false;
    }));
    return first;
  }

  // The first column of the first row; 0 without one.
  absl::StatusOr<int64_t> Number(std::string_view sql, const Values& arguments = {}) {
    ASSIGN_OR_RETURN(const auto number, First(sql, arguments, [](const Row& row) { return row.Integer(0); }));
    return number.value_or(0);
  }

  // Like Query, for a visitor that can fail: the first failure ends the walk and is returned.
  absl::Status ForEach(std::string_view sql, const Values& arguments,
                       absl::FunctionRef<absl::Status(const Row&)> visit) {
    absl::Status visited;
    RETURN_IF_ERROR(Query(sql, arguments, [&](const Row& row) {
      visited = visit(row);
      return visited.ok();
    }));
    return visited;
  }
};

}  // namespace remora::storage
