#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "scratch_database.hpp"

namespace kernelfarm::store {

using test::FailsWith;
using test::must;

/// A database with one empty table, `t`.
class DatabaseFixture : public testing::Test {
 protected:
  DatabaseFixture() {
    must(database->rebuild([](Transaction& sql) {
      return sql.run(fmt::format("CREATE TABLE t (n BIGINT, words {}, content {})",
                                 sql.dialect().text, sql.dialect().bytes));
    }));
  }

  template <class... Arguments>
  Result<> run(std::string_view statement, const Arguments&... arguments) {
    return database->write([&](Transaction& sql) { return sql.run(statement, arguments...); });
  }

  template <class Row = std::int64_t, class... Arguments>
  Row ask(std::string_view query, const Arguments&... arguments) {
    return must(
        database->read([&](Transaction& sql) { return sql.one<Row>(query, arguments...); }));
  }

  std::int64_t count_rows() { return ask("SELECT COUNT(*) FROM t"); }

  /// Reads the table and adds a row by what it saw, which goes wrong beside another writer.
  static Result<> append_next(Transaction& sql) {
    KF_LET(const int rows, sql.one<int>("SELECT COUNT(*) FROM t"));
    return sql.run("INSERT INTO t (n) VALUES (?)", rows);
  }

  ScratchDatabase scratch;
  std::unique_ptr<Database> database = scratch.open();
};

}  // namespace kernelfarm::store
