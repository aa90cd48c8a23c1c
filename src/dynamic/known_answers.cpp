#include "dynamic/known_answers.hpp"

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

namespace tandem::dynamic {
namespace {

using Json = nlohmann::ordered_json;

std::string hex(uint64_t value, int digits) {
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(digits) << value;
  return text.str();
}

AnyGenerator generator_of(const Json& c) {
  const auto text = c.at("key").get<std::string>();
  Key key{};
  for (size_t i = 0; i < 4; ++i)
    key.w[i] = static_cast<uint32_t>(std::stoul(text.substr(8 * i, 8), nullptr, 16));
  if (c.value("engine", "tandem") == "philox") return Philox::from_key(key, c.at("start"));
  return Rng::from_key(key, c.at("start"), c.at("K"));
}

// Runs one case, and puts its answers in a copy.
class Case {
 public:
  Case(Device& device, const Json& c)
      : device_(device), result_(c), rng_(generator_of(c)), kind_(c.at("kind")), n_(c.at("n")) {
    static const std::map<std::string, Script::Kind> scripts = {{"scalar_below", Script::below},
                                                                {"split", Script::split},
                                                                {"sub", Script::sub},
                                                                {"fork", Script::fork},
                                                                {"walk", Script::walk}};
    if (scripts.count(kind_) != 0) {
      run_script({scripts.at(kind_), n_, c.value("range", c.value("index", uint64_t{0}))});
    } else if (kind_ == "sample") {
      record(8 * n_, [&](void* out) { device_.fill_sample(out, Type::u64, n_, c.at("range"), rng_); });
    } else {
      const AnyDistribution distribution = distribution_of(c);
      record(n_ * size_of(distribution.type),
             [&](void* out) { device_.fill(out, n_, rng_, distribution.sampler); });
    }
  }

  const Json& result() const { return result_; }

 private:
  AnyDistribution distribution_of(const Json& c) {
    static const std::map<std::string, std::string> doubled = {
        {"u128", "u64"}, {"c32", "f32"}, {"c64", "f64"}};
    if (doubled.count(kind_) != 0) {
      n_ *= 2;
      kind_ = doubled.at(kind_);
    }
    if (kind_ == "distribution") return parse_distribution(device_, c.at("distribution"));
    if (kind_ == "choice") return choice_of(c.at("weights"));
    const size_t cut = kind_.find('_');
    if (cut == std::string::npos) return make_distribution(device_, "standard", type_named(kind_), {});
    const Type type = type_named(kind_.substr(cut + 1));
    if (c.contains("range"))
      return make_distribution(device_, "below", type, {c.at("range").get<uint64_t>()});
    return make_distribution(device_, "standard_" + kind_.substr(0, cut), type, {});
  }

  AnyDistribution choice_of(const Json& hex_weights) {
    std::vector<Parameter> weights;
    for (const Json& weight : hex_weights)
      weights.emplace_back(detail::bit_cast<double>(std::stoull(weight.get<std::string>(), nullptr, 16)));
    AnyDistribution choice = make_distribution(device_, "choice", Type::u32, weights);
    result_["capacity"] = hex(std::get<Choice>(choice.sampler).entries().capacity, 16);
    return choice;
  }

  void run_script(const Script& script) {
    const size_t bytes = (script.kind == Script::below || script.kind == Script::walk ? 8 : 16) * n_;
    const std::shared_ptr<void> out =
        record(bytes, [&](void* memory) { device_.run(static_cast<uint64_t*>(memory), rng_, script); });
    uint64_t end = 0;
    device_.copy(&end, static_cast<char*>(out.get()) + bytes, sizeof(end));
    result_["end"] = end;
  }

  template <class Make>
  std::shared_ptr<void> record(size_t bytes, const Make& make) {
    std::shared_ptr<void> out = device_.allocate(bytes + 8 + (kind_ == "fork" ? n_ * sizeof(Rng) : 0));
    make(out.get());
    std::vector<uint8_t> copy(bytes + 1);
    device_.copy(copy.data(), out.get(), bytes);
    std::string first;
    for (size_t i = 0; i < bytes && i < 32; ++i) first += hex(copy[i], 2);
    result_["end"] = position_of(rng_);
    result_["first_bytes"] = first;
    result_["fnv1a"] = hex(fnv1a(copy.data(), bytes), 16);
    return out;
  }

  Device& device_;
  Json result_;
  AnyGenerator rng_;
  std::string kind_;
  uint64_t n_;
};

}  // namespace

uint64_t fnv1a(const void* data, size_t bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < bytes; ++i) hash = (hash ^ static_cast<const uint8_t*>(data)[i]) * 0x100000001b3;
  return hash;
}

Verdict check_known_answers(Device& device, std::string_view json) {
  const Json file = Json::parse(json);
  Verdict verdict;
  for (const Json& expected : file.at("cases")) {
    ++verdict.cases;
    const Json got = Case(device, expected).result();
    if (got != expected)
      verdict.failures.push_back("expected " + expected.dump().substr(0, 400) + ", but got " +
                                 Json::diff(expected, got).dump());
  }
  return verdict;
}

std::string answer_cases(Device& device, std::string_view json) {
  const Json file = Json::parse(json);
  std::string lines;
  for (const Json& c : file.at("cases"))
    lines += (lines.empty() ? "  " : ",\n  ") + Case(device, c).result().dump();
  return lines;
}

}  // namespace tandem::dynamic
