// Arguments and results in PostgreSQL's binary format. Only this folder's sources may include this header.
//
// Its text cannot hold NUL, which a memory may. So the byte 0 is sent and stored as 1 1, and the byte 1 as
// 1 2. That keeps the order of texts, and a substring stays a substring.
#pragma once

#include <libpq-fe.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"

namespace remora::storage {

// The arrays that libpq takes. They may borrow from `arguments`.
class PostgresArguments {
 public:
  PostgresArguments(std::string_view sql, const Values& arguments);

  int count() const { return static_cast<int>(types.size()); }

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

 private:
  void Add(Oid type, std::string_view bytes);

  std::deque<std::string> encoded_;
};

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool IsNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }
  int64_t Integer(int column) const override;
  std::string_view Bytes(int column) const override;

 private:
  std::string_view Raw(int column) const;

  const PGresult* result_;
  int row_;
  mutable std::vector<std::unique_ptr<std::string>> decoded_;
};

}  // namespace remora::storage
