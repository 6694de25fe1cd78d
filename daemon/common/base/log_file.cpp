#include "kernelfarm/base/log_file.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include "kernelfarm/base/bytes.hpp"

namespace kernelfarm::log {
namespace {

constexpr std::size_t log_file_size = 10 * mebibyte;
constexpr std::size_t older_log_files = 5;

class ErrorSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit ErrorSink(std::function<void(std::string_view)> receive) : receive_(std::move(receive)) {
    set_level(spdlog::level::err);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    receive_({message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

  std::function<void(std::string_view)> receive_;
};

}  // namespace

Result<> to_rotating_file(const std::filesystem::path& file,
                          std::function<void(std::string_view)> on_error) {
  try {
    auto logger = std::make_shared<spdlog::logger>(
        "kernelfarm",
        spdlog::sinks_init_list{std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
                                    file.string(), log_file_size, older_log_files),
                                std::make_shared<ErrorSink>(std::move(on_error))});
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %-7l %v");
    logger->set_level(spdlog::level::info);
    logger->flush_on(spdlog::level::debug);
    spdlog::set_default_logger(std::move(logger));
    return {};
  } catch (const spdlog::spdlog_ex& exception) {
    return fail(ErrorCode::io, "cannot open the log: {}", exception.what());
  }
}

void include_debug() {
  spdlog::set_level(spdlog::level::debug);
}

}  // namespace kernelfarm::log
