#include <future>

#include "sqlite_database.hpp"
#include "store_fixture.hpp"

namespace kernelfarm::store {
namespace {

class Sqlite : public StoreFixture {
 protected:
  Result<> run(std::string_view statement) {
    return database->write([&](Transaction& sql) { return sql.run(statement); });
  }

  int count_rows() {
    return must(
        database->read([](Transaction& sql) { return sql.one<int>("SELECT COUNT(*) FROM t"); }));
  }

  std::unique_ptr<Database> database = must(open_sqlite(folder / "farm.sqlite", system_now));
};

TEST_F(Sqlite, ANewerSchemaIsRefused) {
  must(run("INSERT INTO migrations VALUES (999, 0)"));
  EXPECT_THAT(Store::open({.file = folder / "farm.sqlite"}),
              FailsWith(ErrorCode::incompatible, "schema version 999"));
}

TEST_F(Sqlite, AFileThatIsNoDatabaseIsRefused) {
  EXPECT_THAT(Store::open({.file = folder.write("notes.txt", std::string(5000, 'x'))}),
              FailsWith(ErrorCode::corrupt, "notes.txt"));
}

TEST_F(Sqlite, AReadNeitherWaitsForAWriteNorSeesIt) {
  must(run("CREATE TABLE t (n BIGINT)"));
  must(database->write([&](Transaction& sql) -> Result<> {
    KF_TRY(sql.run("INSERT INTO t VALUES (1)"));
    EXPECT_EQ(count_rows(), 0);
    return {};
  }));
  EXPECT_EQ(count_rows(), 1);
}

TEST_F(Sqlite, AFailedWriteIsUndoneWithoutItsNeighbours) {
  must(run("CREATE TABLE t (n BIGINT)"));
  std::vector<std::future<Result<>>> writes(20);
  for (std::size_t n = 0; n < writes.size(); ++n) {
    writes[n] = std::async(std::launch::async, [this, n] {
      return database->write([n](Transaction& sql) -> Result<> {
        KF_TRY(sql.run("INSERT INTO t VALUES (?)", n));
        if (n % 2 == 1) return fail(ErrorCode::conflict, "odd");
        return {};
      });
    });
  }
  for (std::size_t n = 0; n < writes.size(); ++n) {
    EXPECT_EQ(writes[n].get().ok(), n % 2 == 0);
  }
  EXPECT_EQ(count_rows(), 10);
}

TEST_F(Sqlite, AFullDatabaseSaysSoAndRecovers) {
  must(run("CREATE TABLE t (n TEXT)"));
  must(run("PRAGMA max_page_count = 1"));
  EXPECT_THAT(run("INSERT INTO t VALUES (hex(zeroblob(100000)))"),
              FailsWith(ErrorCode::disk_full, "Free space"));
  must(run("PRAGMA max_page_count = 100000"));
  must(run("INSERT INTO t VALUES (hex(zeroblob(100000)))"));
  EXPECT_EQ(count_rows(), 1);
}

}  // namespace
}  // namespace kernelfarm::store
