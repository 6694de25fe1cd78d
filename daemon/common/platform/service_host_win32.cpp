#include <mutex>
#include <utility>

#include "kernelfarm/platform/service.hpp"

#include "calls_win32.hpp"

namespace kernelfarm::platform {
namespace {

/// How long the service manager is asked to wait for a start or a stop.
constexpr DWORD transition_milliseconds = 30'000;

/// One run of a service, as the service manager sees it.
class HostedService {
 public:
  HostedService(std::wstring name, std::function<bool(const ServiceHost&)> body)
      : name_(std::move(name)), body_(std::move(body)) {}

  /// Returns once the service has stopped. False if the service manager cannot be reached.
  bool dispatch() {
    // A service's main function takes no context.
    static HostedService* hosted = nullptr;
    hosted = this;
    const SERVICE_TABLE_ENTRYW table[] = {{name_.data(), [](DWORD, LPWSTR*) { hosted->run(); }},
                                          {}};
    const bool dispatched = StartServiceCtrlDispatcherW(table) != FALSE;
    // The last report may still be returning.
    const std::scoped_lock lock(mutex_);
    return dispatched;
  }

 private:
  void run() {
    handle_ = RegisterServiceCtrlHandlerExW(name_.c_str(), on_control, this);
    if (handle_ == nullptr) return;
    report(SERVICE_START_PENDING);
    const bool succeeded =
        body_({.stop = stop_.get_token(), .report_ready = [this] { report(SERVICE_RUNNING); }});
    report(SERVICE_STOPPED, !succeeded);
  }

  static DWORD WINAPI on_control(DWORD control, DWORD /*event*/, void* /*data*/, void* context) {
    if (control == SERVICE_CONTROL_INTERROGATE) return NO_ERROR;
    if (control != SERVICE_CONTROL_STOP && control != SERVICE_CONTROL_PRESHUTDOWN) {
      return ERROR_CALL_NOT_IMPLEMENTED;
    }
    auto& service = *static_cast<HostedService*>(context);
    service.report(SERVICE_STOP_PENDING);
    service.stop_.request_stop();
    return NO_ERROR;
  }

  void report(DWORD state, bool failed = false) {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return;
    stopped_ = state == SERVICE_STOPPED;
    SERVICE_STATUS status{.dwServiceType = SERVICE_WIN32_OWN_PROCESS, .dwCurrentState = state};
    if (state == SERVICE_RUNNING) {
      // The notice before a shutdown comes while the network is up, so a job can be handed back.
      status.dwControlsAccepted = SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_PRESHUTDOWN;
    } else if (!stopped_) {
      status.dwCheckPoint = 1;
      status.dwWaitHint = transition_milliseconds;
    } else if (failed) {
      status.dwWin32ExitCode = ERROR_SERVICE_SPECIFIC_ERROR;
      status.dwServiceSpecificExitCode = 1;
    }
    SetServiceStatus(handle_, &status);
  }

  std::wstring name_;
  std::function<bool(const ServiceHost&)> body_;
  std::stop_source stop_;
  SERVICE_STATUS_HANDLE handle_ = nullptr;
  std::mutex mutex_;
  bool stopped_ = false;
};

}  // namespace

Result<> run_service(const std::string& name, const std::function<bool(const ServiceHost&)>& body) {
  if (HostedService(windows::widen(name), body).dispatch()) return {};
  return fail(ErrorCode::invalid_input, "only the service manager can run the service {}", name)
      .with_hint("Use `kernelfarm service start`.");
}

void report_service_error(const std::string& name, std::string_view message) {
  constexpr DWORD event_id = 1;
  constexpr std::size_t longest_event = 30'000;
  HANDLE source = RegisterEventSourceW(nullptr, windows::widen(name).c_str());
  if (source == nullptr) return;
  const std::wstring text = windows::widen(message.substr(0, longest_event));
  const wchar_t* strings = text.c_str();
  ReportEventW(source, EVENTLOG_ERROR_TYPE, 0, event_id, nullptr, 1, 0, &strings, nullptr);
  DeregisterEventSource(source);
}

}  // namespace kernelfarm::platform
