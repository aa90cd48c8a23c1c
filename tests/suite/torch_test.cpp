// PyTorch's recorded output, from conformance/torch.json or the file that TANDEM_TORCH_CASES names.
#include <openssl/sha.h>

#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <set>

#include "runtime/replay.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

constexpr uint64_t H100 = 270336;

TorchCall call_of(const nlohmann::json& c) {
  const std::map<std::string, Type> types = {
      {"float16", Type::f16}, {"bfloat16", Type::bf16}, {"float32", Type::f32}, {"float64", Type::f64},
      {"int8", Type::i8},     {"int16", Type::i16},     {"int32", Type::i32},   {"int64", Type::i64},
      {"uint8", Type::u8},    {"bool", Type::boolean}};
  std::string text = c.at("call");
  std::ranges::replace_if(text, [](char each) { return each == '(' || each == ','; }, ' ');
  std::istringstream in(text);
  std::string name;
  in >> name;
  TorchCall call{TorchCall::uniform, types.at(c.at("dtype")), 0, 1, 0, 0};
  if (name == "uniform_") in >> call.a >> call.b;
  if (name == "randint" && in >> call.lo >> call.hi) call.kind = TorchCall::randint;
  if (name == "bernoulli_" && in >> call.a) call.kind = TorchCall::bernoulli;
  if (name == "native_dropout" && in >> call.a) call.kind = TorchCall::dropout;
  return call;
}

std::set<uint64_t> sampled_positions(uint64_t n) {
  std::set<uint64_t> positions;
  for (uint64_t i = 0; i < n; i += 65521) positions.insert(i);
  for (uint64_t k = 0; k <= 4; ++k) {
    for (uint64_t d = 0; d <= 16; ++d) {
      if ((k * n / 4) + d - 8 < n) positions.insert((k * n / 4) + d - 8);
    }
  }
  return positions;
}

template <class Iterator>
std::string hex(Iterator first, const Iterator& end) {
  std::ostringstream text;
  for (; first != end; ++first) text << std::hex << std::setw(2) << std::setfill('0') << int{*first};
  return text.str();
}

void check_case(Device& device, const nlohmann::json& c, uint64_t tmax) {
  const TorchCall call = call_of(c);
  const uint64_t n = c.at("n");
  const size_t size = call.kind == TorchCall::dropout ? 1 : size_of(call.type);
  TorchReplay state(std::stoull(c.at("seed").get<std::string>(), nullptr, 16), c.at("offset_before"), tmax);
  Bytes bytes;
  if (c.contains("positions")) {
    const std::shared_ptr<void> out = device.allocate(n * size);
    replay(device, out.get(), n, state, call);
    for (const uint64_t i : sampled_positions(n)) {
      bytes.resize(bytes.size() + size);
      device.copy(&bytes[bytes.size() - size], static_cast<char*>(out.get()) + (i * size), size);
    }
  } else {
    bytes = written(device, n * size, n % 2 * size, [&](void* out) { replay(device, out, n, state, call); });
  }
  EXPECT_EQ(state.offset(), c.at("offset_after").get<uint64_t>()) << c;

  std::string first;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 8 * size); i += size) {
    first += (i == 0 ? "" : " ") + hex(std::make_reverse_iterator(bytes.data() + i + size),
                                       std::make_reverse_iterator(bytes.data() + i));
  }
  EXPECT_EQ(first, c.at("first").get<std::string>()) << c;
  Bytes digest(SHA256_DIGEST_LENGTH);
  SHA256(bytes.data(), bytes.size(), digest.data());
  if (c.contains("sha256")) {
    EXPECT_EQ(hex(digest.begin(), digest.end()), c.at("sha256").get<std::string>()) << c;
  }
}

void check_cases(Device& device, bool huge) {
  const char* other = std::getenv("TANDEM_TORCH_CASES");
  const auto file = nlohmann::json::parse(std::ifstream(other != nullptr ? other : "conformance/torch.json"));
  size_t count = 0;
  for (const auto& c : file.at("cases")) {
    if (c.contains("positions") != huge) continue;
    check_case(device, c, file.value("tmax", H100));
    ++count;
  }
  EXPECT_GT(count, 0U);
}

TANDEM_ON_EVERY_DEVICE(Torch);

TEST_P(Torch, GivesPyTorchsTensors) { check_cases(device(), false); }

TEST_P(Torch, SlowGivesTensorsPast2GiB) { check_cases(device(), true); }

TEST_P(Torch, ARefusalChangesNothing) {
  TorchReplay state(1, 8, H100);
  const Bytes bytes = written(device(), 64, 0, [&](void* out) {
    EXPECT_REFUSED("lo must be below hi",
                   replay(device(), out, 8, state, {TorchCall::randint, Type::i32, 0, 0, 5, 5}));
    EXPECT_REFUSED("cannot hold",
                   replay(device(), out, 8, state, {TorchCall::randint, Type::u8, 0, 0, 0, 257}));
    EXPECT_REFUSED("p must",
                   replay(device(), out, 8, state, {TorchCall::bernoulli, Type::f32, 1.5, 0, 0, 0}));
    EXPECT_REFUSED("p must", replay(device(), out, 8, state, {TorchCall::dropout, Type::f32, -0.1, 0, 0, 0}));
    EXPECT_REFUSED("hi must be finite",
                   replay(device(), out, 8, state, {TorchCall::uniform, Type::f16, 0, 1e6, 0, 0}));
    EXPECT_REFUSED("null", replay(device(), nullptr, 8, state, {TorchCall::uniform, Type::f32, 0, 1, 0, 0}));
    EXPECT_TOO_LONG(replay(device(), out, ~uint64_t{0}, state, {TorchCall::uniform, Type::f32, 0, 1, 0, 0}));
  });
  EXPECT_TRUE(same(bytes, Bytes(64, 0xa5)));
  EXPECT_EQ(state.offset(), 8U);
}

TEST(TorchState, ChecksItsArguments) {
  EXPECT_EQ(torch_tmax(132, 2048), H100);
  EXPECT_EQ(torch_tmax(82, 1536), 125952U);
  EXPECT_REFUSED("SMs", torch_tmax((uint64_t{1} << 32) + 132, 2048));
  EXPECT_REFUSED("multiple of 4", TorchReplay(0, 6, H100));
  EXPECT_REFUSED("Tmax", TorchReplay(0, 0, 0));
}

}  // namespace
}  // namespace tandem::test
