#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/store/store.hpp"

#include "scratch_database.hpp"
#include "support/support.hpp"

namespace kernelfarm::store {

using protocol::JobId;
using protocol::JobState;
using test::FailsWith;
using test::must;

/// A real database, on a clock that moves only when the test says so.
class StoreFixture : public testing::Test {
 protected:
  static constexpr Duration lease_time = std::chrono::seconds(90);

  StoreFixture() { restart(); }

  Store open_store() {
    Options options = scratch.options();
    options.lease = lease_time;
    options.clock = [this] { return now; };
    return must(Store::open(options));
  }

  void restart() {
    store.reset();
    store = std::make_unique<Store>(open_store());
  }

  JobId submit(protocol::JobRequest request = {.track_id = "vexp"}) {
    return must(store->submit({.request = std::move(request), .submitter = "admin"})).id;
  }

  protocol::Job job(JobId id) { return must(store->job(id)); }

  /// Enrols a worker, and gives what it would say when idle.
  protocol::PresentState enrol(const std::string& name) {
    protocol::PresentState present{.session = "first",
                                   .facts = {.name = name, .platform = "linux-amd64"}};
    must(store->enrol(present.facts, sha256("secret of " + name)));
    return present;
  }

  std::optional<protocol::AttemptId> try_claim(const protocol::PresentState& present) {
    return must(store->claim(must(store->check_in(present)).call));
  }

  Lease claim(const protocol::PresentState& present) {
    const auto attempt = try_claim(present);
    if (!attempt) throw std::runtime_error("no job was claimed");
    return {.worker = present.facts.name, .attempt = *attempt};
  }

  void finish(const Lease& lease, JobState state) { must(store->finish(lease, {.state = state})); }

  ScratchDatabase scratch;
  Time now{std::chrono::hours(1)};
  std::unique_ptr<Store> store;
};

}  // namespace kernelfarm::store
