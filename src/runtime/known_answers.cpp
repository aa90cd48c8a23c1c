#include "runtime/known_answers.hpp"

#include <format>
#include <map>
#include <nlohmann/json.hpp>

#include "runtime/fnv1a.hpp"
#include "runtime/tokens.hpp"
#include "tandem/distribution/choice.hpp"

namespace tandem::runtime {
namespace {

using Json = nlohmann::ordered_json;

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
    if (scripts.contains(kind_)) {
      run_script({scripts.at(kind_), n_, c.value("range", c.value("index", uint64_t{0}))});
    } else if (kind_ == "sample") {
      record(8 * n_, [&](void* out) { device_.fill_sample(out, Type::u64, n_, c.at("range"), rng_); });
    } else if (kind_ == "weighted_sample") {
      weighted_sample(weights_in(c));
    } else if (kind_ == "categorical") {
      skip_if_unavailable([&] { c.at("type") == "f32" ? tokens<float>(c) : tokens<double>(c); });
    } else if (kind_ == "exact_sum") {
      skip_if_unavailable([&] { sum_of(parse_distribution(device_, c.at("terms"))); });
    } else {
      const AnyDistribution distribution = distribution_of(c);
      skipped_ = !device_.has(distribution, rng_, false);
      if (skipped_) return;
      record(n_ * size_of(distribution.type), [&](void* out) { device_.fill(out, n_, rng_, distribution); });
    }
  }

  const Json& result() const { return result_; }
  bool skipped() const { return skipped_; }

 private:
  AnyDistribution distribution_of(const Json& c) {
    static const std::map<std::string, std::string> doubled = {
        {"u128", "u64"}, {"c32", "f32"}, {"c64", "f64"}};
    if (doubled.contains(kind_)) {
      n_ *= 2;
      kind_ = doubled.at(kind_);
    }
    if (kind_ == "distribution") return parse_distribution(device_, c.at("distribution"));
    if (kind_ == "choice") return choice_of(weights_in(c));
    const size_t cut = kind_.find('_');
    if (cut == std::string::npos) return parse_distribution(device_, "standard " + kind_);
    const std::string type = kind_.substr(cut + 1);
    if (c.contains("range"))
      return parse_distribution(device_, std::format("below {} {}", type, c.at("range").get<uint64_t>()));
    return parse_distribution(device_, std::format("standard_{} {}", kind_.substr(0, cut), type));
  }

  static std::vector<double> weights_in(const Json& c) {
    std::vector<double> weights;
    for (const Json& weight : c.at("weights"))
      weights.push_back(std::bit_cast<double>(std::stoull(weight.get<std::string>(), nullptr, 16)));
    return weights;
  }

  AnyDistribution choice_of(const std::vector<double>& weights) {
    const std::vector<Argument> arguments(weights.begin(), weights.end());
    AnyDistribution choice = prepare({device_, distribution_named("choice"), Type::u32, arguments});
    result_["capacity"] =
        std::format("{:016x}", reinterpret_cast<const Choice*>(choice.sampler)->entries().capacity);
    return choice;
  }

  // Only the host has it.
  void weighted_sample(const std::vector<double>& weights) {
    skipped_ = !device_.is_host();
    if (skipped_) return;
    const uint64_t shape[] = {weights.size()};
    const int64_t strides[] = {1};
    record(8 * n_, [&](void* out) {
      draw_weighted_sample(device_, {weights.data(), Type::f64, shape, strides}, static_cast<int64_t*>(out),
                           n_, rng_);
    });
  }

  template <class Work>
  void skip_if_unavailable(const Work& work) {
    try {
      work();
    } catch (const Unavailable&) {
      skipped_ = true;
    }
  }

  template <class T>
  void tokens(const Json& c) {
    std::vector<T> logits(c.at("categories").get<size_t>());
    for (size_t i = 0; i < logits.size(); ++i)
      logits[i] =
          static_cast<T>((static_cast<double>(i * 7919 % 1009) - 504) / 64 * c.at("scale").get<double>());
    const uint64_t shape[] = {logits.size()};
    const int64_t strides[] = {1};
    const Argument arguments[] = {
        ArrayView{logits.data(), type_named(c.at("type").get<std::string>()), shape, strides},
        c.value("temperature", 1.0), c.value("top_k", 0.0), c.value("top_p", 1.0), c.value("min_p", 0.0)};
    record(8 * n_,
           [&](void* out) { draw_tokens({device_, 0, Type::i64, arguments, false, out, {&n_, 1}}, rng_); });
  }

  void sum_of(const AnyDistribution& distribution) {
    const std::shared_ptr<void> terms = device_.allocate(n_ * size_of(distribution.type));
    device_.fill(terms.get(), n_, rng_, distribution);
    const double sum = device_.sum_array(terms.get(), distribution.type, n_).value();
    record(sizeof(sum), [&](void* out) { device_.copy(out, &sum, sizeof(sum)); });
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
    for (size_t i = 0; i < bytes && i < 32; ++i) first += std::format("{:02x}", copy[i]);
    result_["end"] = position_of(rng_);
    result_["first_bytes"] = first;
    result_["fnv1a"] = std::format("{:016x}", fnv1a(copy.data(), bytes));
    return out;
  }

  Device& device_;
  Json result_;
  AnyGenerator rng_;
  std::string kind_;
  uint64_t n_;
  bool skipped_ = false;
};

}  // namespace

Verdict check_known_answers(Device& device, std::string_view json) {
  const Json file = Json::parse(json);
  Verdict verdict;
  for (const Json& expected : file.at("cases")) {
    const Case run(device, expected);
    if (run.skipped()) continue;
    ++verdict.cases;
    const Json& got = run.result();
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

}  // namespace tandem::runtime
