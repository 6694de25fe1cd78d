#include "pipe_win32.hpp"

#include "kernelfarm/base/digest.hpp"

namespace kernelfarm::platform::windows {

OutputPipe::~OutputPipe() {
  if (!reading_) return;
  // The buffer is the system's until the read has ended.
  DWORD count = 0;
  ::CancelIoEx(reader_.get(), &read_);
  ::GetOverlappedResult(reader_.get(), &read_, &count, TRUE);
}

// Only a named pipe can be read with overlapped calls.
Result<> OutputPipe::open() {
  constexpr auto size = static_cast<DWORD>(64 * kibibyte);
  buffer_.resize(size);
  const std::wstring name = widen(R"(\\.\pipe\kernelfarm-)" + random_hex(16));
  reader_ = own(::CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, size, size, 0, nullptr));
  if (!reader_) return last_error("create", "a pipe");
  SECURITY_ATTRIBUTES inheritable{.nLength = sizeof(SECURITY_ATTRIBUTES), .bInheritHandle = TRUE};
  writer_ = own(::CreateFileW(name.c_str(), GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, &inheritable,
                              OPEN_EXISTING, 0, nullptr));
  if (!writer_) return last_error("open", "a pipe");
  arrival_ = own(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
  if (!arrival_) return last_error("watch", "a pipe");
  start_reading();
  return {};
}

std::optional<std::string> OutputPipe::take() {
  if (!reading_ || ::WaitForSingleObject(arrival(), 0) != WAIT_OBJECT_0) return std::nullopt;
  DWORD count = 0;
  ::GetOverlappedResult(reader_.get(), &read_, &count, TRUE);
  std::string bytes(buffer_.data(), count);
  start_reading();
  return bytes;
}

void OutputPipe::start_reading() {
  ::ResetEvent(arrival());
  read_ = {};
  read_.hEvent = arrival();
  const auto size = static_cast<DWORD>(buffer_.size());
  reading_ = ::ReadFile(reader_.get(), buffer_.data(), size, nullptr, &read_) ||
             ::GetLastError() == ERROR_IO_PENDING;
}

}  // namespace kernelfarm::platform::windows
