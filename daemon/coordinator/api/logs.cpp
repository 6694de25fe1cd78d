#include <algorithm>
#include <memory>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/log_limits.hpp"

#include "handlers.hpp"
#include "responses.hpp"

namespace kernelfarm::api {
namespace {

constexpr std::uint64_t log_upload_limit = 8 * mebibyte;

struct LogQuery {
  protocol::JobId job_id = 0;
  std::optional<int> attempt;
  std::uint64_t offset = 0;
};

net::Reply send_log(Farm& farm, const LogQuery& query, const store::LogStatus& status) {
  const blob::Log log{
      .job_id = query.job_id, .attempt = status.attempt, .acknowledged = status.size};
  KF_LET(ByteSource source, farm.logs.read_from(log, query.offset));
  net::Response response =
      respond("text/plain; charset=utf-8",
              net::StreamedBody{.size = status.size - std::min(query.offset, status.size),
                                .source = std::move(source)});
  response.headers["x-attempt"] = std::to_string(status.attempt);
  response.headers["x-job-state"] = name_of(status.job_state);
  response.headers["x-log-size"] = std::to_string(status.size);
  return response;
}

/// `before` is how things stood when the request arrived.
net::Reply await_log(Farm& farm, const LogQuery& query, Duration wait, Stopwatch waited,
                     const std::optional<store::LogStatus>& before) {
  auto watch = farm.wakeups.watch_log(query.job_id);
  KF_LET(const store::LogStatus status, farm.store.log_status(query.job_id, query.attempt));
  const bool has_news =
      status.size > query.offset || (before && (before->job_state != status.job_state ||
                                                before->current_attempt != status.current_attempt));
  const bool is_over =
      protocol::is_finished(status.job_state) || status.attempt < status.current_attempt;
  const Duration left = wait - waited.elapsed();
  if (has_news || is_over || left <= Duration::zero()) return send_log(farm, query, status);
  return net::Wait{
      .watch = std::move(watch), .timeout = left, .resume = [&farm, query, wait, waited, status] {
        return await_log(farm, query, wait, waited, status);
      }};
}

}  // namespace

net::Reply read_log(const Call& call) {
  LogQuery query;
  KF_LET(query.job_id, call.job_id());
  KF_LET(query.attempt, call.count<int>("attempt"));
  KF_LET(const auto offset, call.count<std::uint64_t>("offset"));
  query.offset = offset.value_or(0);
  KF_LET(const Duration wait, call.wait());
  KF_TRY(call.farm.store.check_files_kept(query.job_id));
  return await_log(call.farm, query, wait, Stopwatch(), std::nullopt);
}

net::Reply append_log(const Call& call) {
  Farm& farm = call.farm;
  KF_LET(const store::Lease lease, call.lease());
  KF_LET(const auto offset, call.count<std::uint64_t>("offset"));
  if (!offset) return fail(ErrorCode::invalid_input, "a log upload must give its `offset`");
  if (*offset >= protocol::refused_log_size) {
    return fail(ErrorCode::too_large, "a log cannot grow past {}",
                format_size(protocol::refused_log_size))
        .with_hint("Upgrade the worker, so that it keeps to the track's log_limit.");
  }
  blob::Log log{.job_id = lease.attempt.job_id, .attempt = lease.attempt.number};
  KF_LET(log.acknowledged, farm.store.log_size(lease));
  KF_LET(blob::LogAppender opened, farm.logs.append_at(log, *offset));

  const auto appender = std::make_shared<blob::LogAppender>(std::move(opened));
  const auto acknowledge = [&farm, lease, appender]() -> net::Reply {
    KF_LET(const std::uint64_t durable, appender->commit());
    KF_LET(const std::uint64_t size, farm.store.extend_log(lease, durable));
    farm.wakeups.log_grew(lease.attempt.job_id);
    return respond_json(protocol::LogReceipt{.offset = size});
  };
  return net::Receive{
      .limit = log_upload_limit,
      .sink = [appender](std::string_view bytes) { return appender->append(bytes); },
      .finish = acknowledge};
}

}  // namespace kernelfarm::api
