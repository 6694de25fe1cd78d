#include "kernelfarm/store/rollouts.hpp"

#include <algorithm>
#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/json.hpp"
#include "kernelfarm/protocol/names.hpp"
#include "kernelfarm/scheduler/rollout.hpp"
#include "kernelfarm/store/store.hpp"

#include "job_queries.hpp"
#include "jobs.hpp"
#include "pushes.hpp"

namespace kernelfarm::store {
namespace {

using protocol::Rollout;
using protocol::RolloutStage;

Result<Rollout> load_rollout(Transaction& sql, std::int64_t id) {
  KF_LET(const auto record, sql.first<std::string>("SELECT record FROM rollouts WHERE id = ?", id));
  if (!record) {
    return fail(ErrorCode::not_found, "there is no rollout {}", id)
        .with_hint("`kernelfarm rollout list` shows them.");
  }
  return protocol::from_json<Rollout>(*record);
}

Result<> save_rollout(Transaction& sql, const Rollout& rollout) {
  return sql.run("UPDATE rollouts SET state = ?, record = ? WHERE id = ?", rollout.state,
                 protocol::to_json(rollout), rollout.id);
}

/// A misspelt last environment must not wait for the others to pass.
Result<> check_environments(Transaction& sql, const protocol::RolloutRequest& request) {
  const auto matches = [&](const std::string& name) {
    return matches_glob(request.machine_pattern, name);
  };
  for (const std::string& environment : request.service_env_ids) {
    KF_LET(const auto names,
           sql.all<std::string>("SELECT name FROM workers WHERE service_env_id = ? AND revoked = 0",
                                environment));
    if (std::ranges::none_of(names, matches)) {
      return fail(ErrorCode::not_found, "no worker in {} matches `{:.100}`", environment,
                  request.machine_pattern)
          .with_hint("`kernelfarm workers list` shows the workers and their environments.");
    }
  }
  return {};
}

Result<> add_push_facts(Transaction& sql, std::int64_t id, scheduler::StageFacts& facts) {
  KF_LET(protocol::Push push, read_push(sql, id));
  const protocol::SdkVersion sdk{.name = push.name, .version = push.version};
  for (const protocol::Install& install : push.workers) {
    KF_LET(const auto platform,
           sql.one<std::string>("SELECT platform FROM workers WHERE name = ?", install.worker));
    std::vector<protocol::SdkVersion>& sdks = facts.platforms[platform];
    if (std::ranges::count(sdks, sdk) == 0) sdks.push_back(sdk);
  }
  facts.pushes.push_back(std::move(push));
  return {};
}

Result<std::optional<scheduler::RolloutStep>> due_step(Transaction& sql, const Rollout& rollout) {
  if (rollout.state != protocol::RolloutState::running) return std::nullopt;
  const RolloutStage& stage = rollout.stages.at(scheduler::current_stage(rollout));
  scheduler::StageFacts facts;
  if (stage.state == protocol::StageState::pushing) {
    for (const std::int64_t id : stage.push_ids) {
      KF_TRY(add_push_facts(sql, id, facts));
    }
  }
  for (const protocol::JobId id : stage.canary_job_ids) {
    KF_LET(facts.canaries.emplace_back(), load_job(sql, id));
  }
  return scheduler::next_step(rollout, facts);
}

Result<> push_stage(Transaction& sql, Rollout& rollout, const RolloutSetting& setting) {
  RolloutStage& stage = rollout.stages.at(scheduler::current_stage(rollout));
  for (const protocol::SdkVersion& sdk : rollout.sdks) {
    const protocol::PushRequest request{.name = sdk.name,
                                        .version = sdk.version,
                                        .service_env_id = stage.service_env_id,
                                        .machine_pattern = rollout.machine_pattern};
    KF_LET(const protocol::Push push, create_push(sql, request, setting.configured));
    stage.push_ids.push_back(push.id);
  }
  return {};
}

Result<> submit_canaries(Transaction& sql, Rollout& rollout, const RolloutSetting& setting) {
  RolloutStage& stage = rollout.stages.at(scheduler::current_stage(rollout));
  Submission canary{.submitter = rollout.created_by};
  KF_LET(canary.request, protocol::validated(protocol::canary_of(rollout, stage.service_env_id)));
  // Later environments build what the first one built, wherever the patch has moved since.
  if (const auto& earlier = rollout.stages.front().canary_job_ids; !earlier.empty()) {
    KF_LET(const protocol::Job first, load_job(sql, earlier.front()));
    canary.resolved_commit_id = first.report.commit_id;
  }
  for (const auto& [platform, sdks] : stage.platforms) {
    canary.request.platform = protocol::system_of(platform);
    canary.request.architecture = protocol::architecture_of(platform);
    canary.needs_sandbox = setting.needs_sandbox(canary.request);
    KF_LET(stage.canary_job_ids.emplace_back(), insert_job(sql, canary));
  }
  return {};
}

Result<> withdraw_pushes(Transaction& sql, const RolloutStage& stage) {
  for (const std::int64_t id : stage.push_ids) {
    KF_TRY(withdraw_push(sql, id));
  }
  return {};
}

/// Takes every step that is due. A push that is refused halts the rollout, and releases nothing.
Result<Rollout> take_steps(Transaction& sql, Rollout rollout, const RolloutSetting& setting) {
  while (true) {
    KF_LET(auto step, due_step(sql, rollout));
    if (!step) break;
    rollout = std::move(step->rollout);
    if (step->work == scheduler::RolloutWork::submit_canaries) {
      KF_TRY(submit_canaries(sql, rollout, setting));
    } else if (step->work == scheduler::RolloutWork::push) {
      const Result<> pushed = push_stage(sql, rollout, setting);
      if (pushed) continue;
      const std::size_t stage = scheduler::current_stage(rollout);
      // The first stage is pushed as the rollout starts, so its refusal goes to the caller.
      if (stage == 0 || !pushed.failed_with(ErrorCode::not_found)) return pushed.error();
      KF_TRY(withdraw_pushes(sql, rollout.stages.at(stage)));
      rollout = scheduler::halted(std::move(rollout), pushed.error().message);
    }
  }
  KF_TRY(save_rollout(sql, rollout));
  return rollout;
}

Result<std::vector<std::int64_t>> rollouts_with_a_step(Transaction& sql) {
  KF_LET(const auto running,
         sql.all<std::int64_t>("SELECT id FROM rollouts WHERE state = 'running' ORDER BY id"));
  std::vector<std::int64_t> due;
  for (const std::int64_t id : running) {
    KF_LET(const Rollout rollout, load_rollout(sql, id));
    KF_LET(const auto step, due_step(sql, rollout));
    if (step) due.push_back(id);
  }
  return due;
}

}  // namespace

Result<Rollout> Store::start_rollout(const protocol::RolloutRequest& request,
                                     const std::string& who, const RolloutSetting& setting) {
  return database_->write([&](Transaction& sql) -> Result<Rollout> {
    KF_TRY(check_environments(sql, request));
    Rollout started = scheduler::new_rollout(request);
    started.created_at = sql.now();
    started.created_by = who;
    KF_LET(started.id,
           sql.one<std::int64_t>(
               "INSERT INTO rollouts (state, record) VALUES ('running', '{}') RETURNING id"));
    return take_steps(sql, std::move(started), setting);
  });
}

Result<Rollout> Store::rollout(std::int64_t id) {
  return database_->read([&](Transaction& sql) { return load_rollout(sql, id); });
}

Result<protocol::RolloutList> Store::rollouts() {
  return database_->read([](Transaction& sql) -> Result<protocol::RolloutList> {
    KF_LET(const auto records,
           sql.all<std::string>("SELECT record FROM rollouts ORDER BY id DESC LIMIT 200"));
    protocol::RolloutList list;
    for (const std::string& record : records) {
      KF_LET(list.rollouts.emplace_back(), protocol::from_json<Rollout>(record));
    }
    return list;
  });
}

Result<Rollout> Store::steer_rollout(std::int64_t id, protocol::RolloutOrder order,
                                     const std::string& who, const RolloutSetting& setting) {
  return database_->write([&](Transaction& sql) -> Result<Rollout> {
    KF_LET(Rollout steered, load_rollout(sql, id));
    KF_LET(steered, scheduler::obey(std::move(steered), order, who));
    for (const RolloutStage& stage : steered.stages) {
      if (order == protocol::RolloutOrder::rollback) KF_TRY(withdraw_pushes(sql, stage));
      // By an approval, they have all finished.
      for (const protocol::JobId canary : stage.canary_job_ids) {
        KF_TRY(request_cancel(sql, canary));
      }
    }
    return take_steps(sql, std::move(steered), setting);
  });
}

Result<std::vector<Rollout>> Store::advance_rollouts(const RolloutSetting& setting) {
  KF_LET(const auto due,
         database_->read([](Transaction& sql) { return rollouts_with_a_step(sql); }));
  if (due.empty()) return std::vector<Rollout>();
  // Each is read again, since an operator or another coordinator may have come first.
  return database_->write([&](Transaction& sql) -> Result<std::vector<Rollout>> {
    std::vector<Rollout> advanced;
    for (const std::int64_t id : due) {
      KF_LET(Rollout stored, load_rollout(sql, id));
      KF_LET(advanced.emplace_back(), take_steps(sql, std::move(stored), setting));
    }
    return advanced;
  });
}

}  // namespace kernelfarm::store
