#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "database_fixture.hpp"

namespace kernelfarm::store {
namespace {

constexpr std::string_view our_sessions =
    "FROM pg_stat_activity WHERE application_name = current_setting('application_name')";

class Postgresql : public DatabaseFixture {
 protected:
  void SetUp() override {
    if (!scratch.is_postgresql()) GTEST_SKIP() << "KERNELFARM_TEST_POSTGRESQL_URL is not set";
  }

  /// Of this test, as a restart of the server would.
  void drop_connections() const {
    const std::string others = fmt::format("{} AND pid <> pg_backend_pid()", our_sessions);
    must(scratch.open()->read([&](Transaction& sql) {
      return sql.execute("SELECT pg_terminate_backend(pid) " + others, {});
    }));
  }
};

/// Keeps what a database hears, with "?" for hints that it may have missed.
class Ear {
 public:
  explicit Ear(Database& database)
      : thread_([this, &database](const std::stop_token& stop) {
          database.listen([this](auto hint) { note(hint.value_or("?")); }, stop);
        }) {}

  bool hears(const std::vector<std::string>& expected) {
    return test::eventually([&] {
      const std::scoped_lock lock(mutex_);
      return heard_ == expected;
    });
  }

 private:
  void note(std::string_view hint) {
    const std::scoped_lock lock(mutex_);
    heard_.emplace_back(hint);
  }

  std::mutex mutex_;
  std::vector<std::string> heard_;
  std::jthread thread_;
};

TEST_F(Postgresql, AWriteThatLosesItsConnectionBeforeItsCommitIsStoredOnce) {
  int runs = 0;
  must(database->write([&](Transaction& sql) -> Result<> {
    KF_TRY(append_next(sql));
    if (++runs == 1) return sql.one<bool>("SELECT pg_terminate_backend(pg_backend_pid())").error();
    return {};
  }));
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(count_rows(), 1);
}

TEST_F(Postgresql, ConnectionsThatWereDroppedWhileIdleAreReplacedUnnoticed) {
  drop_connections();
  must(run("INSERT INTO t (n) VALUES (1)"));
  drop_connections();
  EXPECT_EQ(count_rows(), 1);
}

TEST_F(Postgresql, AWriteThatKeepsConflictingRunsAlone) {
  must(run("INSERT INTO t (n) VALUES (0)"));
  const std::string_view increment = "UPDATE t SET n = n + 1";
  must(database->write([&](Transaction& sql) -> Result<> {
    KF_LET(const auto isolation, sql.one<std::string>("SHOW transaction_isolation"));
    if (isolation == "serializable") must(run(increment));
    return sql.run(increment);
  }));
  EXPECT_EQ(ask("SELECT n FROM t"), 3);
}

TEST_F(Postgresql, AWriteThatWaitedForOneAloneSeesWhatItWrote) {
  // The later write should meet a connection on which its statements are prepared.
  const std::unique_ptr<Database> other = scratch.open();
  must(other->write(&append_next));
  std::future<Result<>> later;
  must(database->rebuild([&](Transaction& sql) -> Result<> {
    KF_TRY(append_next(sql));
    later = std::async(std::launch::async, [&] { return other->write(&append_next); });
    EXPECT_TRUE(test::eventually([&] {
      return ask(fmt::format("SELECT COUNT(*) {} AND wait_event_type = 'Lock'", our_sessions)) > 0;
    }));
    return {};
  }));
  must(later.get());
  EXPECT_EQ(ask("SELECT COUNT(DISTINCT n) FROM t"), 3);
}

TEST_F(Postgresql, ManyCallersShareAFewConnections) {
  std::vector<std::future<std::int64_t>> callers(40);
  for (auto& caller : callers) {
    caller = std::async(std::launch::async, [&] { return ask("SELECT 1 FROM pg_sleep(0.1)"); });
  }
  for (auto& caller : callers) {
    EXPECT_EQ(caller.get(), 1);
  }
  EXPECT_LE(ask(fmt::format("SELECT COUNT(*) {}", our_sessions)), 16);
}

TEST_F(Postgresql, CommitsAreDurableWhateverTheServersDefault) {
  const auto hasty =
      must(open_postgres(scratch.options().url + "%20-csynchronous_commit%3Doff", {}));
  const auto setting = [](Transaction& sql) {
    return sql.one<std::string>("SHOW synchronous_commit");
  };
  EXPECT_EQ(must(hasty->write(setting)), "on");
}

TEST_F(Postgresql, HintsReachTheOthersAndNotTheirSender) {
  const std::unique_ptr<Database> other = scratch.open();
  Ear ours(*database);
  Ear theirs(*other);
  ASSERT_TRUE(ours.hears({"?"}) && theirs.hears({"?"}));

  database->notify("job 7 'é'");
  EXPECT_TRUE(theirs.hears({"?", "job 7 'é'"}));
  other->notify(std::string(longest_hint + 1, 'x'));
  EXPECT_TRUE(ours.hears({"?", "?"}));
}

TEST_F(Postgresql, AListenerReconnectsAndSaysThatItMayHaveMissedHints) {
  Ear ear(*database);
  ASSERT_TRUE(ear.hears({"?"}));
  drop_connections();
  ASSERT_TRUE(ear.hears({"?", "?"}));
  scratch.open()->notify("again");
  EXPECT_TRUE(ear.hears({"?", "?", "again"}));
}

}  // namespace
}  // namespace kernelfarm::store
