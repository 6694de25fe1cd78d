#include <chrono>
#include <cstddef>
#include <random>
#include <string>

#include "pack_stream.hpp"
#include "packing.hpp"

namespace kernelfarm::cache {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::IsEmpty;

class ResultPacks : public Packing {
 protected:
  ResultPacks() {
    folder.write("build/sub/k.o", "object");
    folder.write("build/sub/k.d", "k.o: k.cu\n");
  }

  void expect_refusal(const std::string& pack) const {
    EXPECT_THAT(unpack_result(from(pack), compile), FailsWith(ErrorCode::corrupt, "damaged"));
    EXPECT_THAT(test::must(platform::list_folder(at("build/sub"))), IsEmpty());
  }

  Fingerprint compile{.key = "key",
                      .ingredients = {{"arguments", "a\nb"}},
                      .outputs = {at("build/sub/k.o"), at("build/sub/k.d")}};
};

TEST_F(ResultPacks, ReplayOutputsWithFreshTimesAndWhatWasPrinted) {
  std::string large(mebibyte, 'a');
  std::mt19937 random(8);  // NOLINT(cert-msc51-cpp): a failure must repeat.
  for (std::size_t index = 0; index < large.size() / 4; ++index)
    large[index] = static_cast<char>(random());
  const fs::path object = folder.write("build/sub/k.o", large);
  const std::string pack = result_of(compile, {.output = "out", .error = "warning \xFF"});
  const auto long_ago = fs::last_write_time(object) - std::chrono::hours(24);
  fs::last_write_time(object, long_ago);
  EXPECT_TRUE(result_of(compile, {.output = "out", .error = "warning \xFF"}) == pack);

  clear_project();
  const Printed printed = test::must(unpack_result(from(pack, 4099), compile));
  EXPECT_EQ(printed.output, "out");
  EXPECT_EQ(printed.error, "warning \xFF");
  EXPECT_TRUE(test::contents_of(object) == large);
  EXPECT_EQ(test::contents_of(compile.outputs[1]), "k.o: k.cu\n");
  EXPECT_TRUE(fs::last_write_time(object) > long_ago);
  EXPECT_EQ(test::must(ingredients_in(from(pack, pack.size()))), compile.ingredients);
}

TEST_F(ResultPacks, ThatAreCutShortOrGoOnLeaveNothing) {
  const std::string pack = result_of(compile);
  clear_project();
  for (std::size_t size = 0; size < pack.size(); ++size)
    expect_refusal(pack.substr(0, size));
  expect_refusal(pack + "x");
}

TEST_F(ResultPacks, ThatAreDamagedLeaveNothing) {
  const std::string pack = result_of(compile);
  clear_project();
  // The frame's header has bits that change nothing.
  for (std::size_t index = 6; index < pack.size(); ++index) {
    std::string damaged = pack;
    damaged[index] = static_cast<char>(~damaged[index]);
    expect_refusal(damaged);
  }
}

TEST_F(ResultPacks, OfAnotherCompileOrFormatAreRefused) {
  const std::string other_key = result_of({.key = "other", .outputs = compile.outputs});
  const std::string other_outputs =
      result_of({.key = compile.key, .outputs = {compile.outputs[1], compile.outputs[0]}});
  clear_project();
  expect_refusal(other_key);
  expect_refusal(other_outputs);
  expect_refusal(inputs_of({}));
}

TEST_F(ResultPacks, ThatClaimAHugeTextAreRefusedAtOnce) {
  std::string pack;
  PackWriter writer(into(pack));
  writer.number(largest_pack_text + 1);
  test::must(writer.finish());
  EXPECT_THAT(ingredients_in(from(pack)), FailsWith(ErrorCode::corrupt, "too long"));
}

TEST_F(ResultPacks, NeedEveryOutput) {
  fs::remove(compile.outputs[1]);
  std::string pack;
  EXPECT_THAT(pack_result(compile, {}, into(pack)), FailsWith(ErrorCode::not_found, "k.d"));
}

TEST_F(ResultPacks, DifferOnlyByTheirOutputs) {
  const std::string first = result_of(compile);
  EXPECT_THAT(test::must(differing_outputs(from(first), from(result_of(compile, {"a", "b"})))),
              IsEmpty());
  folder.write("build/sub/k.o", "OBJECT");
  EXPECT_THAT(test::must(differing_outputs(from(first), from(result_of(compile)))),
              ElementsAre(compile.outputs[0]));
}

TEST_F(Packing, InputsOutsideTheProjectAreRefused) {
  folder.write("source/a.h", "a");
  for (const char* name : {"other.h", "source/../other.h", "source-2/a.h"}) {
    folder.write(name, "packed");
    const std::string pack = inputs_of({.inputs = {at(name)}});
    folder.write(name, "kept");
    EXPECT_THAT(unpack_inputs(from(pack), surroundings),
                FailsWith(ErrorCode::forbidden, "outside"));
    EXPECT_EQ(test::contents_of(at(name)), "kept");
  }
}

}  // namespace
}  // namespace kernelfarm::cache
