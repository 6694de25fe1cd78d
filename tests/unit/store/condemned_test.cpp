#include <string>
#include <vector>

#include "store_fixture.hpp"

namespace kernelfarm::store {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Collection : public StoreFixture {
 protected:
  Lease start() { return claim(enrol(fmt::format("worker-{}", submit()))); }

  /// Finishes a job that holds the blobs, and gives what retention then condemns.
  Condemned released(const std::vector<std::string>& blobs) {
    const Lease lease = start();
    for (const std::string& blob : blobs) {
      must(store->hold_blob(lease, blob, 1));
    }
    finish(lease, JobState::succeeded);
    return must(store->release_files(lease.attempt.job_id)).blobs;
  }

  Condemned leftovers() { return must(store->condemn_leftovers(BlobKind::artifact, 10)); }
};

TEST_F(Collection, ABlobIsEitherHeldOrCondemned) {
  const Lease running = start();
  must(store->hold_blob(running, "shared", 1));
  const Condemned condemned = released({"own", "shared"});
  EXPECT_THAT(condemned.blobs, ElementsAre("own"));
  EXPECT_THAT(store->hold_blob(running, "own", 1), FailsWith(ErrorCode::conflict, "removed"));
  must(store->end_removal(condemned, {.begun = 1, .done = 1}));
  EXPECT_TRUE(store->hold_blob(running, "own", 1));
}

TEST_F(Collection, AFailedRemovalKeepsItsTermAndTheUntouchedAreFreeAtOnce) {
  const Condemned condemned = released({"a", "b", "c", "d"});
  must(store->end_removal(condemned, {.begun = 2, .done = 1}));
  const Lease running = start();
  EXPECT_THAT(store->hold_blob(running, condemned.blobs[1], 1),
              FailsWith(ErrorCode::conflict, "removed"));
  must(store->hold_blob(running, condemned.blobs[2], 1));
  EXPECT_THAT(leftovers().blobs, ElementsAre(condemned.blobs[3]));
  now += removal_term;
  EXPECT_THAT(leftovers().blobs, UnorderedElementsAre(condemned.blobs[1], condemned.blobs[3]));
}

TEST_F(Collection, ACollectorThatResumesLateLeavesItsSuccessorsBlobsCondemned) {
  const Condemned stalled = released({"blob"});
  EXPECT_THAT(leftovers().blobs, IsEmpty());
  now += removal_term;
  EXPECT_THAT(leftovers().blobs, ElementsAre("blob"));
  must(store->end_removal(stalled, {.begun = 1, .done = 1}));
  EXPECT_THAT(store->hold_blob(start(), "blob", 1), FailsWith(ErrorCode::conflict, "removed"));
}

}  // namespace
}  // namespace kernelfarm::store
