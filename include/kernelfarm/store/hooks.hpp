#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernelfarm/forge/decision.hpp"
#include "kernelfarm/store/records.hpp"

namespace kernelfarm::store {

/// A forge's signed call.
struct Delivery {
  std::string hook;
  std::string sha256;  ///< Of the body, which a redelivery keeps and the signature covers.
  forge::Event event;
  std::vector<Submission> submissions;  ///< The jobs to start, all but for their commit.
  bool wants_statuses = false;
  std::function<forge::Decision(const std::vector<forge::Head>&)> decide;
};

struct Receipt {
  std::vector<protocol::JobId> started;
  std::vector<protocol::Job> cancelled;
  std::string reason;  ///< Why none was started.
};

/// A commit status that a forge is owed.
struct DueStatus {
  protocol::JobId job_id = 0;
  std::string hook;
  std::string repository;
  std::string commit_id;
  bool is_final = false;
  int failures = 0;
};
BOOST_DESCRIBE_STRUCT(DueStatus, (), (job_id, hook, repository, commit_id, is_final, failures))

}  // namespace kernelfarm::store
