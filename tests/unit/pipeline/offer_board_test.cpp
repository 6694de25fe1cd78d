#include "spreading/offer_board.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <string>

#include "foreman_fakes.hpp"
#include "spreader_fakes.hpp"
#include "spreading/early_compiles.hpp"

namespace kernelfarm::pipeline {
namespace {

using protocol::OfferState;
using Books = test::MemoryHelpers::Books;
using testing::HasSubstr;

/// A leader whose one seat is busy.
struct Offering : testing::Test, Sink {
  void log(std::string_view bytes) override { logged += bytes; }
  void report(const protocol::Report& /*report*/) override {}
  Result<> artifact(const protocol::Artifact& /*artifact*/, const fs::path& /*file*/) override {
    return {};
  }
  void TearDown() override { launch.ending.request_stop(); }

  void start_settling() {
    placed = std::async(std::launch::async,
                        [this] { return board->settle(compile, &launch, launch.ended()); });
  }
  void offer() {
    start_settling();
    ASSERT_TRUE(is_offered());
  }
  bool is_offered() {
    return test::eventually([this] { return helpers.has(compile.key); });
  }
  bool is_withdrawn() {
    return test::eventually([this] { return !helpers.has(compile.key); });
  }
  void helper_says(OfferState state, const protocol::HelpReport& said = {}) {
    helpers.edit(
        [&](Books& books) { books.statuses[compile.key] = {compile.key, state, "w2", said}; });
  }
  void helper_delivers(const std::string& bytes = "result") {
    {
      const std::scoped_lock lock(farm.mutex);
      farm.packs[result.sha256] = bytes;
    }
    helper_says(OfferState::done, {.result = result, .cost = {.seconds = 3}});
  }
  /// Frees the seat, and returns once the coordinator has refused to give the offer back.
  void lose_the_race() {
    helpers.edit([](Books& books) { books.hides_changes = true; });
    helper_says(OfferState::taken);
    busy.reset();
    ASSERT_TRUE(test::eventually([this] { return helpers.books().refusals > 0; }));
    helpers.edit([](Books& books) { books.hides_changes = false; });
  }
  bool settles_as_time_passes() {
    return test::eventually([this] {
      seconds_passed += 60;
      return placed.wait_for(Duration(0)) == std::future_status::ready;
    });
  }
  std::string whole_log() {
    journal.close({});
    return logged;
  }

  test::TempFolder folder;
  std::string logged;
  Journal journal{*this, {"hunter2"}, {"build"}, mebibyte};
  cache::Shelf shelf = test::must(cache::Shelf::open(folder / "cache", gibibyte));
  Admission admission{1, 64 * gibibyte};
  Admission::Seat busy = admission.try_take({});
  test::MemoryFarm farm;
  test::MemoryHelpers helpers;
  std::atomic<int> seconds_passed = 0;
  std::unique_ptr<OfferBoard> board = std::make_unique<OfferBoard>(
      FarmLink{&farm, &farm, &helpers}, shelf, admission, journal,
      [this] { return Time(std::chrono::seconds(seconds_passed.load())); });
  test::ScriptedLaunch launch{folder.path(), "one"};
  Wanted compile{launch.fingerprint.key, "k_sm_86.cubin", {.expected = {.seconds = 100}}};
  protocol::Pack result{sha256("result"), 6};
  std::future<Placement> placed;
};

TEST_F(Offering, AHelpersResultComesOntoTheShelf) {
  offer();
  helper_delivers();
  const Placement placement = placed.get();
  EXPECT_FALSE(placement.seat);
  EXPECT_EQ(placement.helped.value_or(Placement::Helped{}).helper, "w2");
  EXPECT_TRUE(shelf.read(result));
  EXPECT_THAT(whole_log(), HasSubstr("k_sm_86.cubin was compiled by w2 in 3"));
}

TEST_F(Offering, ASeatWithdrawsTheOpenOffer) {
  offer();
  busy.reset();
  EXPECT_TRUE(placed.get().seat);
  EXPECT_FALSE(helpers.has(compile.key));
}

TEST_F(Offering, WhatAHelperTookAMomentAgoIsNotCompiledTwice) {
  offer();
  lose_the_race();
  EXPECT_TRUE(admission.take({}, {}));
  helper_delivers();
  EXPECT_TRUE(placed.get().helped);
}

TEST_F(Offering, ALostHelpersCompileRunsHere) {
  offer();
  lose_the_race();
  helper_says(OfferState::open);
  EXPECT_TRUE(placed.get().seat);
}

TEST_F(Offering, ALateHelperLosesItsCompile) {
  offer();
  lose_the_race();
  ASSERT_TRUE(settles_as_time_passes());
  EXPECT_TRUE(placed.get().seat);
  EXPECT_FALSE(helpers.has(compile.key));
  EXPECT_THAT(whole_log(), HasSubstr("as w2 is late"));
}

TEST_F(Offering, AReturnedOfferRunsHere) {
  offer();
  lose_the_race();
  helper_says(OfferState::returned, {.problem = "its disk is full"});
  EXPECT_TRUE(placed.get().seat);
  EXPECT_THAT(whole_log(), HasSubstr("w2 declined: its disk is full"));
}

TEST_F(Offering, ADamagedResultIsCompiledHere) {
  offer();
  helper_delivers("damage");
  busy.reset();
  EXPECT_TRUE(placed.get().seat);
}

TEST_F(Offering, WithoutTheCoordinatorItRunsHereAndIsWithdrawnLater) {
  offer();
  lose_the_race();
  helpers.edit([](Books& books) { books.is_down = true; });
  ASSERT_TRUE(settles_as_time_passes());
  EXPECT_TRUE(placed.get().seat);
  helpers.edit([](Books& books) { books.is_down = false; });
  EXPECT_TRUE(is_withdrawn());
}

TEST_F(Offering, AHelperThatComesLaterGetsTheOffer) {
  helpers.edit([](Books& books) { books.has_helpers = false; });
  board = std::make_unique<OfferBoard>(FarmLink{&farm, &farm, &helpers}, shelf, admission, journal);
  start_settling();
  helpers.edit([](Books& books) { books.has_helpers = true; });
  EXPECT_TRUE(is_offered());
}

TEST_F(Offering, TheEndOfTheStepWithdrawsWhatAHelperStillHas) {
  offer();
  helper_says(OfferState::taken);
  launch.ending.request_stop();
  EXPECT_FALSE(placed.get().seat);
  board.reset();
  EXPECT_FALSE(helpers.has(compile.key));
}

TEST_F(Offering, AnOfferHoldsNoSecret) {
  launch.command.environment = {{"TOKEN", "hunter2"}, {"URL", "a:hunter2@b"}, {"LANG", "C"}};
  EXPECT_EQ(test::must(board->draft(launch, compile)).environment,
            (protocol::Variables{{"LANG", "C"}}));
  launch.command.arguments.emplace_back("-DKEY=hunter2");
  EXPECT_THAT(board->draft(launch, compile), test::FailsWith(ErrorCode::forbidden, "secret"));
}

struct OfferingEarly : Offering {
  void start_early() { early.start(test::must(board->draft(launch, compile)), compile); }

  std::atomic<int> compiled_here = 0;
  EarlyCompiles early{*board, [this](const protocol::CompileOffer&, const std::stop_token&) {
                        ++compiled_here;
                        return Placement::Helped{.result = result};
                      }};
};

TEST_F(OfferingEarly, NinjasLaunchFindsTheOfferStanding) {
  start_early();
  EXPECT_FALSE(early.hand_over(compile, {}));
  EXPECT_TRUE(helpers.has(compile.key));
  EXPECT_TRUE(board->has_offer(compile.key));
}

TEST_F(OfferingEarly, AnIdleLeaderDoesItItself) {
  start_early();
  busy.reset();
  ASSERT_TRUE(test::eventually([this] { return compiled_here == 1; }));
  EXPECT_TRUE(early.hand_over(compile, {}));
  EXPECT_FALSE(helpers.has(compile.key));
}

TEST_F(OfferingEarly, AChangedInputEndsTheOldOffer) {
  start_early();
  ASSERT_TRUE(is_offered());
  helper_delivers();
  EXPECT_FALSE(early.hand_over({sha256("two"), compile.output, {}}, {}));
  EXPECT_THAT(farm.given_up, testing::ElementsAre(compile.key));
}

TEST_F(OfferingEarly, AHitEndsTheOffer) {
  start_early();
  ASSERT_TRUE(is_offered());
  early.drop(launch.command);
  EXPECT_FALSE(helpers.has(compile.key));
}

TEST_F(OfferingEarly, NothingStartsForACommandThatNinjaHasReached) {
  early.note_reached(launch.command);
  start_early();
  EXPECT_FALSE(early.hand_over(compile, {}));
  EXPECT_FALSE(helpers.has(compile.key));
}

}  // namespace
}  // namespace kernelfarm::pipeline
