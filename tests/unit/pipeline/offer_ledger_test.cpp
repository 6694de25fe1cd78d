#include "spreading/offer_ledger.hpp"

#include <chrono>
#include <string>

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

using protocol::OfferState;
using testing::ElementsAre;

Time second(int number) {
  return Time(std::chrono::seconds(number));
}

protocol::OfferList list_with(OfferState state, const std::string& helper = "w2") {
  return {.has_helpers = true, .offers = {{.key = "k", .state = state, .helper = helper}}};
}

OfferLedger taken_at_zero(double expected_seconds) {
  OfferLedger ledger;
  ledger.note_offered("k", expected_seconds);
  ledger.note_list(list_with(OfferState::taken), second(0));
  return ledger;
}

TEST(OfferLedger, OffersOnlyWhileThereAreHelpersAndNeverTwice) {
  OfferLedger ledger;
  EXPECT_EQ(ledger.move_for("k", second(0)), Move::keep);
  ledger.note_list({.has_helpers = true}, second(0));
  EXPECT_EQ(ledger.move_for("k", second(0)), Move::offer);
  ledger.note_offered("k", 0);
  EXPECT_EQ(ledger.move_for("k", second(0)), Move::race);
  ledger.note_closed("k");
  EXPECT_EQ(ledger.move_for("k", second(0)), Move::keep);
}

TEST(OfferLedger, AHelperIsLateAtTwiceThePastTimeAndAnAllowanceForProvisioning) {
  const OfferLedger ledger = taken_at_zero(100);
  EXPECT_EQ(ledger.move_for("k", second(220)), Move::wait);
  EXPECT_EQ(ledger.move_for("k", second(221)), Move::take_back);
}

TEST(OfferLedger, AHelperThatHasDeliveredBeforeNeedsNoTimeToProvision) {
  OfferLedger ledger = taken_at_zero(100);
  ledger.note_offered("earlier", 0);
  protocol::OfferList list = list_with(OfferState::taken);
  list.offers.push_back({.key = "earlier", .state = OfferState::done, .helper = "w2"});
  ledger.note_list(list, second(1));
  EXPECT_EQ(ledger.move_for("k", second(206)), Move::take_back);
}

TEST(OfferLedger, ACompileThatWasNeverTimedIsJudgedByItsSiblings) {
  OfferLedger ledger = taken_at_zero(0);
  EXPECT_EQ(ledger.move_for("k", second(500)), Move::wait);
  ledger.note_sibling(10);
  EXPECT_EQ(ledger.move_for("k", second(60)), Move::wait);
  EXPECT_EQ(ledger.move_for("k", second(61)), Move::take_back);
}

TEST(OfferLedger, ASecondHelperGetsTheWholeTimeAgain) {
  OfferLedger ledger = taken_at_zero(100);
  ledger.note_list(list_with(OfferState::taken, "w3"), second(200));
  EXPECT_EQ(ledger.move_for("k", second(400)), Move::wait);
}

TEST(OfferLedger, AHelperKeepsItsCompileThroughAShortOutageOnly) {
  OfferLedger ledger = taken_at_zero(100);
  ledger.note_silence(second(1));
  ledger.note_silence(second(9));
  EXPECT_EQ(ledger.move_for("k", second(9)), Move::wait);
  EXPECT_EQ(ledger.move_for("k", second(11)), Move::take_back);
  EXPECT_EQ(ledger.move_for("another", second(2)), Move::keep);
}

TEST(OfferLedger, AContestedOfferWaitsForTheNextList) {
  OfferLedger ledger;
  ledger.note_offered("k", 0);
  ledger.note_contested("k");
  EXPECT_EQ(ledger.move_for("k", second(0)), Move::wait);
  ledger.note_list(list_with(OfferState::open), second(1));
  EXPECT_EQ(ledger.move_for("k", second(1)), Move::race);
}

TEST(OfferLedger, ARefusalEndsAnOutageSoTheLeaderDoesNotAskOverAndOver) {
  OfferLedger ledger = taken_at_zero(100);
  ledger.note_silence(second(1));
  ledger.note_contested("k");
  EXPECT_EQ(ledger.move_for("k", second(20)), Move::wait);
}

TEST(OfferLedger, AClosedOfferThatTheCoordinatorStillHasIsAStray) {
  OfferLedger ledger = taken_at_zero(100);
  EXPECT_TRUE(ledger.strays_in(list_with(OfferState::taken)).empty());
  ledger.note_closed("k");
  EXPECT_THAT(ledger.strays_in(list_with(OfferState::taken)), ElementsAre("k"));
  EXPECT_TRUE(ledger.strays_in(list_with(OfferState::done)).empty());
}

}  // namespace
}  // namespace kernelfarm::pipeline
