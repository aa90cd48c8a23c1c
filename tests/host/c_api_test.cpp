// The C library against the C++ one.
#include "tandem/c_api.h"

#include <sstream>
#include <thread>

#include "support/devices.hpp"
#include "tandem/cpu.hpp"
#include "tandem/distributions.hpp"
#include "tandem/state_io.hpp"

namespace tandem::test {
namespace {

template <class G>
bool equal(const tandem_rng& c, const G& cpp) {
  char line[TANDEM_LINE_BYTES];
  std::ostringstream text;
  text << cpp;
  return tandem_save(&c, line, sizeof(line)) == 0 && text.str() == line;
}

bool refused(int status, const char* words) {
  return status != 0 && std::string_view(tandem_error()).contains(words);
}

TEST(CApi, ExactSums) {
  const double doubles[] = {1e300, 1, -1e300};
  const float floats[] = {0x1p-24F, 0x1p-80F};
  tandem_sum sum = {};
  tandem_sum other = {};
  ASSERT_EQ(tandem_sum_add_f64(nullptr, &sum, doubles, 3), 0);
  ASSERT_EQ(tandem_sum_add_f32(nullptr, &other, floats, 2), 0);
  ASSERT_EQ(tandem_sum_merge(&sum, &other), 0);
  EXPECT_TRUE(refused(tandem_sum_add_f64(nullptr, &sum, nullptr, 3), "null"));
  EXPECT_EQ(tandem_sum_f64(&sum), 1 + 0x1p-24);
  EXPECT_EQ(tandem_sum_f32(&sum), 1 + 0x1p-23F);

  static_assert(std::is_trivially_copyable_v<exact::Sum>);
  auto cpp = std::bit_cast<exact::Sum>(sum);
  cpp += ~uint64_t{0};
  cpp += std::numeric_limits<int64_t>::min();
  cpp += -0x1p63;
  EXPECT_EQ(cpp.value(), 0x1p-24);
}

TEST(CApi, Tokens) {
  const float entries[] = {0, 1, 0.5F, 1, 2, 0, 1, 1, 1, 0, 0, 2};
  const uint64_t seeds[] = {7, 8, 9};
  const int32_t top_ks[] = {0, 2, 3};
  const tandem_logits logits = {entries, "f32", 3, 4, 0, 0};
  tandem_sampling sampling = tandem_plain_sampling();
  sampling.temperature = 2;
  sampling.top_ks = top_ks;
  tandem_rng c = tandem_seed(5, 0);
  Rng cpp(5);
  for (const uint64_t step : {1, 2, 3, 4}) {
    const uint64_t positions[] = {step, step, step};
    std::array<int64_t, 9> found{};
    std::array<int64_t, 9> expected{};
    ASSERT_EQ(tandem_categorical(nullptr, found.data(), &logits, &c, nullptr), 0);
    ASSERT_EQ(tandem_categorical_split(nullptr, &found[3], &logits, &c, seeds, nullptr, &sampling), 0);
    ASSERT_EQ(tandem_categorical_split(nullptr, &found[6], &logits, &c, seeds, positions, &sampling), 0);
    tandem::categorical(Cpu{}, expected.data(), Logits{entries, 3, 4}, cpp);
    categorical_split(Cpu{}, &expected[3], Logits{entries, 3, 4}, cpp, seeds, {2, top_ks});
    categorical_split(Cpu{}, &expected[6], Logits{entries, 3, 4}, cpp, seeds, positions, {2, top_ks});
    EXPECT_EQ(found, expected);
  }
  int64_t tokens[3];
  sampling.top_p = 2;
  EXPECT_TRUE(refused(tandem_categorical(nullptr, tokens, &logits, &c, &sampling), "top_p"));
  EXPECT_TRUE(refused(tandem_categorical(nullptr, nullptr, &logits, &c, nullptr), "null"));
  EXPECT_TRUE(
      refused(tandem_categorical_split(nullptr, tokens, &logits, &c, nullptr, nullptr, nullptr), "null"));
  EXPECT_TRUE(equal(c, cpp));
}

TEST(CApi, EveryExampleByName) {
  for (const std::string& words : examples()) {
    std::istringstream in(words);
    std::string name;
    std::string type;
    in >> name >> type;
    std::vector<double> numbers;
    for (std::string word; in >> word;) numbers.push_back(std::stod(word));
    std::vector<tandem_parameter> parameters(numbers.size());
    std::ranges::transform(numbers, parameters.begin(),
                           [](double x) { return tandem_parameter{TANDEM_REAL, x, 0, nullptr}; });
    if (name == "choice") parameters = {{TANDEM_WEIGHTS, 0, numbers.size(), numbers.data()}};
    const tandem_distribution distribution = {name.c_str(), type.c_str(), parameters.data(),
                                              parameters.size()};

    tandem_rng rng = tandem_seed_philox(3, 4);
    AnyGenerator reference = Philox(3, 4);
    const Bytes expected = filled(host(), 301, reference, parse_distribution(host(), words));
    const Bytes got = written(host(), expected.size(), 0, [&](void* out) {
      EXPECT_EQ(tandem_fill(nullptr, out, 301, &rng, &distribution), 0);
    });
    EXPECT_TRUE(same(got, expected)) << words;
    EXPECT_TRUE(equal(rng, std::get<Philox>(reference))) << words;
  }
}

TEST(CApi, TypedCallsOneAfterAnother) {
  tandem_rng rng = tandem_seed(2027, 5);
  rng.chunk_length = 8;
  Rng reference(2027, 5, 8);
  const tandem_where one_thread = tandem_cpu(1);
  for (int i = 0; i < 200; ++i) {
    double real = 0;
    std::int8_t small = 0;
    uint64_t wide = 0;
    uint16_t encoding = 0;
    ASSERT_EQ(tandem_fill_normal_f64(nullptr, &real, 1, &rng, 1.5, 3) |
                  tandem_fill_uniform_int_i8(&one_thread, &small, 1, &rng, -128, 5) |
                  tandem_fill_uniform_int_u64(nullptr, &wide, 1, &rng, 1, UINT64_MAX) |
                  tandem_fill_uniform_f16(nullptr, &encoding, 1, &rng, 1, 2),
              0);
    ASSERT_EQ(real, Normal<double>(1.5, 3)(reference));
    ASSERT_EQ(small, UniformInt<std::int8_t>(-128, 5)(reference));
    ASSERT_EQ(wide, UniformInt<uint64_t>(1, UINT64_MAX)(reference));
    ASSERT_EQ(encoding, Uniform<half>(1, 2)(reference).bits);
  }
}

TEST(CApi, ChildrenPositionsAndSavedState) {
  tandem_rng rng = tandem_seed(7, 0);
  Rng reference(7);
  ASSERT_TRUE(tandem_set_position(&rng, 12345) == 0 && reference.set_position(12345));
  EXPECT_TRUE(equal(tandem_split(&rng, ~uint64_t{0}), reference.split(~uint64_t{0})));
  EXPECT_TRUE(equal(tandem_sub(&rng, 3), reference.sub(3)));
  tandem_rng children[3];
  Rng expected[3];
  ASSERT_EQ(tandem_fork(&rng, children, 3), 0);
  reference.fork(expected, 3);
  EXPECT_TRUE(equal(children[2], expected[2]) && equal(rng, reference));
  ASSERT_EQ(
      tandem_restore(&rng, " TANDEM 1 philox4x32 0000000000000001 0000000000000002 0000000000000000;\r\n"),
      0);
  EXPECT_TRUE(equal(rng, Philox(1, 2)));

  int64_t sample[3];
  ASSERT_EQ(tandem_fill_sample(nullptr, sample, 3, 1000, &rng), 0);
  Philox philox(1, 2);
  EXPECT_EQ(sample[2], Permutation(1000, philox)[2]);
}

TEST(CApi, ASliceWithStepsIntoATransposedOutput) {
  tandem_rng rng = tandem_seed(1, 0);
  const tandem_slice slice = {2, {10, 20}, {8, 3}, {2, 3}, {-1, 5}, {1, 2}};
  float out[6];
  ASSERT_EQ(tandem_fill_slice_standard_normal_f32(nullptr, out, &slice, &rng), 0);
  for (uint64_t i = 0; i < 6; ++i)
    EXPECT_EQ(out[i], Rng(1).at(((8 - (i % 2)) * 20) + 3 + (5 * (i / 2)), StandardNormal<float>{}));
  EXPECT_EQ(rng.position, 200U * 32);
}

TEST(CApi, RowsAndTextPurposes) {
  const tandem_rng root = tandem_seed(1, 0);
  const tandem_rng rng = tandem_sub_text(&root, "h.0.attn and more", 8);
  const Rng same = Rng(1).sub("h.0.attn");
  EXPECT_TRUE(equal(rng, same));

  int32_t indices[] = {7, 3};
  tandem_rows rows = {indices, TANDEM_INDEX_I32, 2, 3, 1, 2, nullptr};
  double out[6];
  ASSERT_EQ(tandem_fill_walks_standard_f64(nullptr, out, &rows, &rng, 9), 0);
  EXPECT_EQ(out[1], same.walks()(9, 3).drand());

  uint64_t position = 64;
  rows.position = &position;
  ASSERT_EQ(tandem_fill_split_standard_f64(nullptr, out, &rows, &rng), 0);
  EXPECT_EQ(out[5], same.split(3).at_drand(3));
  EXPECT_EQ(position, 256U);

  const double means[] = {10, 20};
  const double sds[] = {1, 2, 3};
  const tandem_parameter parameters[] = {{TANDEM_PER_ROW, 0, 0, means}, {TANDEM_PER_COLUMN, 0, 0, sds}};
  const tandem_distribution normal = {"normal", "f64", parameters, 2};
  rows = {indices, TANDEM_INDEX_I32, 2, 3, 0, 0, nullptr};
  ASSERT_EQ(tandem_fill_split(nullptr, out, &rows, &rng, &normal), 0);
  EXPECT_EQ(out[5], same.split(3).at(2, Normal<double>(20, 3)));

  indices[1] = -3;
  EXPECT_TRUE(refused(tandem_fill_split(nullptr, out, &rows, &rng, &normal), "row 1 is negative"));
  rows.index_type = 0;
  EXPECT_TRUE(refused(tandem_fill_split(nullptr, out, &rows, &rng, &normal), "index_type"));
  EXPECT_EQ(out[5], same.split(3).at(2, Normal<double>(20, 3)));
}

template <class G>
void check_walk(const tandem_rng& rng, const G& reference) {
  tandem_walk walk = tandem_walk_at(&rng, 7, 123456);
  auto mine = reference.walks()(7, 123456);
  for (int i = 0; i < 300; ++i) {
    float normals[3];
    double beta = 0;
    bool flag = false;
    uint32_t bounded = 0;
    ASSERT_EQ(tandem_draw_standard_normal_f32(&walk, normals, 3), 0);
    ASSERT_EQ(tandem_draw_bernoulli_bool(&walk, &flag, 1, 0.3), 0);
    ASSERT_EQ(tandem_draw_beta_f64(&walk, &beta, 1, 0.5, 1), 0);
    ASSERT_EQ(tandem_draw_below_u32(&walk, &bounded, 1, 3000000000), 0);
    ASSERT_EQ(normals[1], mine.normalf2().z1);
    ASSERT_EQ(normals[2], mine.normalf());
    ASSERT_EQ(flag, Bernoulli(0.3)(mine));
    ASSERT_EQ(beta, Beta<double>(0.5, 1)(mine));
    ASSERT_EQ(bounded, Below<uint32_t>(3000000000)(mine));
  }
}

TEST(CApi, Walks) {
  check_walk(tandem_seed(9, 0), Rng(9));
  check_walk(tandem_seed_philox(9, 1), Philox(9, 1));
}

TEST(CApi, ARefusalNamesItsCauseAndChangesNothing) {
  tandem_rng rng = tandem_seed(1, 0);
  tandem_rng unseeded{};
  tandem_walk no_walk = tandem_walk_at(&unseeded, 0, 0);
  const tandem_slice outside = {1, {4}, {3}, {2}, {}, {}};
  const tandem_where nowhere = {7, 0, nullptr};
  double out[2] = {};
  uint8_t byte = 0;
  uint32_t word = 0;
  char line[8];
  EXPECT_TRUE(refused(tandem_fill_normal_f64(nullptr, out, 2, &rng, 0, -1), "sd"));
  EXPECT_TRUE(refused(tandem_fill_uniform_int_u8(nullptr, &byte, 1, &rng, 0, 256), "out of range"));
  EXPECT_TRUE(refused(tandem_fill_binomial_u32(nullptr, &word, 1, &rng, -1, 0.5), "trials"));
  EXPECT_TRUE(refused(tandem_fill_choice_u32(nullptr, &word, 1, &rng, out, 2), "weights"));
  EXPECT_TRUE(refused(tandem_fill_choice_u32(nullptr, &word, 1, &rng, nullptr, 2), "weights"));
  EXPECT_TRUE(refused(tandem_fill_unit_f64(nullptr, nullptr, 2, &rng), "null"));
  EXPECT_TRUE(refused(tandem_fill_unit_f64(nullptr, out, 2, nullptr), "null"));
  EXPECT_TRUE(refused(tandem_fill_unit_f64(nullptr, out, ~uint64_t{0}, &rng), "too large"));
  EXPECT_TRUE(refused(tandem_fill_unit_f64(nullptr, out, 2, &unseeded), "seeded"));
  EXPECT_TRUE(refused(tandem_fill_unit_f64(&nowhere, out, 2, &rng), "where"));
  EXPECT_TRUE(refused(tandem_fill_slice_unit_f64(nullptr, out, &outside, &rng), "outside"));
  EXPECT_TRUE(refused(tandem_draw_unit_f64(&no_walk, out, 2), "walk"));
  EXPECT_TRUE(refused(tandem_set_position(&rng, uint64_t{1} << 63), "position"));
  EXPECT_TRUE(refused(tandem_save(&rng, line, sizeof(line)), "too short"));
  EXPECT_TRUE(refused(tandem_restore(&rng, "tandem 1"), "saved state"));
  EXPECT_TRUE(equal(rng, Rng(1)) && out[0] == 0 && byte == 0 && word == 0);
  std::thread([] { EXPECT_STREQ(tandem_error(), ""); }).join();
}

TEST(CApi, OnACudaStreamOrSaysWhatToInstall) {
  tandem_rng rng = tandem_seed(2, 0);
  const tandem_where stream = tandem_cuda(nullptr);
  if (cuda_devices().empty()) {
    float unused = 0;
    EXPECT_TRUE(refused(tandem_fill_gamma_f32(&stream, &unused, 1, &rng, 2.5, 1), "driver"));
    EXPECT_EQ(rng.position, 0U);
    GTEST_SKIP() << "this machine has no CUDA device for the C library";
  }
  AnyGenerator reference = Rng(2);
  const Bytes got = written(*cuda_devices().at(0), 4 * 5001, 0, [&](void* out) {
    EXPECT_EQ(tandem_fill_gamma_f32(&stream, static_cast<float*>(out), 5001, &rng, 2.5, 1), 0)
        << tandem_error();
  });
  EXPECT_TRUE(same(got, filled(host(), 5001, reference, parse_distribution(host(), "gamma f32 2.5 1"))));
}

}  // namespace
}  // namespace tandem::test
