#include "kernelfarm/platform/local_socket.hpp"

#include <array>
#include <string>
#include <thread>

#include "kernelfarm/platform/folder.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

using test::must;

std::string read_to_end(const LocalSocket& socket) {
  std::string all;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = must(socket.read(buffer))) {
    all.append(buffer.data(), count);
  }
  return all;
}

TEST(LocalSocket, CarriesMoreThanItsBuffersHoldAtALongAddress) {
  const test::TempFolder folder;
  const fs::path address = folder / std::string(120, 'd') / "socket";
  must(create_folders(address.parent_path()));
  const auto listener = must(LocalListener::open(address));
  const std::string bytes = std::string(mebibyte, 'x') + '\0' + "\xff\r\n";

  const std::jthread client([&] { must(must(LocalSocket::connect(address)).write(bytes)); });

  EXPECT_TRUE(read_to_end(must(listener.accept())) == bytes);
}

TEST(LocalSocket, ShuttingEndsTheWaitsOfOtherThreads) {
  const test::TempFolder folder;
  const auto listener = must(LocalListener::open(folder / "socket"));
  const auto client = must(LocalSocket::connect(folder / "socket"));
  const auto served = must(listener.accept());

  const std::jthread reader([&] { EXPECT_EQ(read_to_end(served), ""); });
  const std::jthread acceptor([&] { EXPECT_FALSE(listener.accept()); });
  served.shut();
  listener.shut();
}

TEST(LocalSocket, WritingToAPeerThatIsGoneFails) {
  const test::TempFolder folder;
  const auto listener = must(LocalListener::open(folder / "socket"));
  const auto client = must(LocalSocket::connect(folder / "socket"));
  must(listener.accept());

  EXPECT_FALSE(client.write("anyone there?"));
}

TEST(LocalSocket, AnAddressEndsWithItsListener) {
  const test::TempFolder folder;
  must(LocalListener::open(folder / "socket"));

  EXPECT_FALSE(LocalSocket::connect(folder / "socket"));
  EXPECT_TRUE(LocalListener::open(folder / "socket"));
}

}  // namespace
}  // namespace kernelfarm::platform
