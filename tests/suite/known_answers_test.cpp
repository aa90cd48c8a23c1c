#include "runtime/known_answers.hpp"

#include <cstdlib>
#include <set>

#include "support/devices.hpp"
#include "tandem/catalogue.hpp"

namespace tandem::test {
namespace {

TANDEM_ON_EVERY_DEVICE(KnownAnswers);

TEST_P(KnownAnswers, AllHold) {
  const Verdict verdict = check_known_answers(device());
  EXPECT_GE(verdict.cases, device().name().starts_with("sycl") ? 100U : 355U);
  for (const std::string& failure : verdict.failures) ADD_FAILURE() << failure;
}

TEST(KnownAnswersRunner, SeesOneWrongDigit) {
  // The file has a case on each line.
  const std::string_view all = known_answers();
  const size_t start = all.rfind('\n', all.find("6eef765dbe6c862d"));
  const std::string_view line = all.substr(start, all.find('\n', start + 1) - start);
  std::string json = "{\"cases\": [" + std::string(line.substr(0, line.rfind('}') + 1)) + "]}";
  EXPECT_EQ(check_known_answers(host(), json).failures.size(), 0U);
  json[json.find("6eef765dbe6c862d")] = '7';
  EXPECT_EQ(check_known_answers(host(), json).failures.size(), 1U);
}

TEST(KnownAnswersRunner, CoversEverySampler) {
  std::set<const std::type_info*> seen;
  for (const std::string& words : examples()) {
    seen.insert(&parse_distribution(host(), words).kind->type);
    EXPECT_NE(known_answers().find("\"" + words + "\""), std::string_view::npos) << words;
  }
  [&]<class... S>(detail::TypeList<S...> /*samplers*/) {
    for (const std::type_info* type : {&typeid(S)...})
      EXPECT_TRUE(std::ranges::any_of(seen, [&](const auto* each) { return *each == *type; }))
          << type->name();
  }(detail::SharedSamplers{});
}

// Names what did not run. A back end listed in TANDEM_REQUIRE must have a device.
class BackEnd : public testing::TestWithParam<const char*> {};

TEST_P(BackEnd, HasADevice) {
  const auto matches = [](const auto& device) { return device->name().rfind(GetParam(), 0) == 0; };
  const bool found = std::any_of(devices().begin(), devices().end(), matches);
  const char* required = std::getenv("TANDEM_REQUIRE");
  if (!found && (required == nullptr || std::strstr(required, GetParam()) == nullptr)) {
    GTEST_SKIP() << "this build and machine have no " << GetParam() << " device";
  }
  EXPECT_TRUE(found);
}

INSTANTIATE_TEST_SUITE_P(Of, BackEnd, testing::Values("cpu", "cuda", "sycl"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace tandem::test
