// Arrays of parameters, for every distribution and type that takes them.
#include <cmath>
#include <map>

#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

using Tuple = std::vector<Argument>;

struct Case {
  DistributionId id;
  const Variant* variant;

  unsigned parameter_count() const { return variant->metadata->parameter_count(); }
  AnyDistribution shared(const Tuple& tuple) const { return prepare({host(), id, variant->type, tuple}); }
  std::string name() const { return variant->metadata->name + (" " + std::string(name_of(variant->type))); }
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    for (const TypeFacts& type : TYPES) {
      if (gives(id, type_named(type.name)) && variant_of(id, type_named(type.name)).rules != nullptr)
        all.push_back({id, &variant_of(id, type_named(type.name))});
    }
  }
  return all;
}

// One array for each parameter, in its own type, where the device reads it.
class Arrays {
 public:
  // `origin` is the tuple of the first element.
  Arrays(Device& device, const Case& c, const std::vector<Tuple>& tuples, Shape shape, Slice::Steps strides,
         size_t origin = 0)
      : shape_(std::move(shape)), strides_(std::move(strides)) {
    for (unsigned k = 0; k < c.parameter_count(); ++k) {
      const Conversion convert{*c.variant, k};
      const size_t size = size_of(convert.type());
      Bytes bytes(tuples.size() * size);
      for (size_t i = 0; i < tuples.size(); ++i) {
        const uint64_t bits = convert(std::get<Number>(tuples[i][k]));
        std::memcpy(&bytes[i * size], &bits, size);
      }
      memory_.push_back(device.upload(bytes.data(), bytes.size()));
      arguments.emplace_back(ArrayView{static_cast<char*>(memory_.back().get()) + (origin * size),
                                       convert.type(), shape_, strides_,
                                       !device.is_host() && c.variant->type != Type::boolean});
      if (!device.is_host() && c.variant->type == Type::boolean) {
        memory_.push_back(host().upload(bytes.data(), bytes.size()));
        std::get<ArrayView>(arguments.back()).data =
            static_cast<char*>(memory_.back().get()) + (origin * size);
      }
    }
  }

  std::vector<Argument> arguments;

 private:
  Shape shape_;
  Slice::Steps strides_;
  std::vector<std::shared_ptr<void>> memory_;
};

class ParametersPerElement : public OnDevice {
 protected:
  // Where subnormals are kept, on the CPU, the parameters reach the ends of their type.
  Number any_number(Type type) {
    const uint64_t word = below(~uint64_t{0});
    if (!is_float(type)) {
      const unsigned bits = type == Type::boolean ? 1 : 8 * static_cast<unsigned>(size_of(type));
      const uint64_t magnitude = word >> (64 - bits) >> below(bits);
      return is_signed_integer(type) && below(2) == 0
                 ? Number(-Int128{magnitude / 2} - 1)
                 : Number(is_signed_integer(type) ? magnitude / 2 : magnitude);
    }
    constexpr double special[] = {0, -0.0, 1, 0.5, 2, 24, -1, HUGE_VAL, -HUGE_VAL};
    if (below(4) == 0) return special[below(std::size(special))];
    const bool extreme = device().name().starts_with("cpu") && below(4) == 0;
    const uint64_t octaves = extreme ? (type == Type::f32 ? 150 : 1075) : (below(2) == 0 ? 3 : 18);
    return std::ldexp((static_cast<double>(word >> 11) * 0x1p-53) + 1,
                      static_cast<int>(below(2 * octaves) - octaves)) *
           (below(4) == 0 ? -1 : 1);
  }

  // Valid parameters, by the sampler that they need.
  std::map<unsigned, std::vector<Tuple>> tuples_by_form(const Case& c, size_t each) {
    std::map<unsigned, std::vector<Tuple>> tuples;
    const size_t forms = c.variant->forms[0] == c.variant->forms[1] ? 1 : 2;
    for (size_t done = 0; done < each * forms;) {
      Tuple tuple;
      for (unsigned k = 0; k < c.parameter_count(); ++k)
        tuple.emplace_back(any_number(c.variant->parameter_types[k]));
      try {
        std::vector<Tuple>& same_form = tuples[c.shared(tuple).kind->layout.width];
        if (same_form.size() == each) continue;
        same_form.push_back(tuple);
        ++done;
      } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): try others
      }
    }
    return tuples;
  }

  // Element `i` of `n` from each one's own shared distribution.
  template <class TupleOf>
  static Bytes by_definition(const Case& c, const AnyGenerator& start, uint64_t n, const TupleOf& tuple_of) {
    const size_t size = size_of(c.variant->type);
    Bytes bytes(n * size);
    for (uint64_t i = 0; i < n; ++i) {
      AnyGenerator rng = start;
      host().fill_slice(&bytes[i * size], Slice(n, i, 1), rng, c.shared(tuple_of(i)));
    }
    return bytes;
  }

  static Bytes drawn(const Case& c, const Arrays& arrays, const Shape& shape, AnyGenerator& rng,
                     const Slice* slice = nullptr) {
    Request request{.device = device(),
                    .distribution = c.id,
                    .type = c.variant->type,
                    .parameters = arrays.arguments,
                    .shape = shape,
                    .slice = slice};
    return written(device(), request.size() * size_of(request.type), 0, [&](void* out) {
      request.out = out;
      draw(request, rng);
    });
  }

  bool has_form(const Case& c, unsigned width, const AnyGenerator& rng) {
    AnyDistribution d;
    d.kind = c.variant->forms[c.variant->forms[0]->layout.width == width ? 0 : 1];
    return has(d, rng);
  }
};

INSTANTIATE_TEST_SUITE_P(On, ParametersPerElement, testing::Range<size_t>(0, devices().size()),
                         [](const auto& each) { return devices()[each.param]->name(); });

TEST_P(ParametersPerElement, GiveTheSharedValuesInAnyLayout) {
  constexpr uint64_t count = 5 * 67;
  const Shape shape = {5, 9, 67};
  constexpr uint64_t n = 9 * count;
  for (const Case& c : cases()) {
    const auto size = static_cast<std::ptrdiff_t>(size_of(c.variant->type));
    for (const auto& [width, tuples] : tuples_by_form(c, count)) {
      const AnyGenerator start = device().name().starts_with("sycl") ? Rng(width) : any_generator();
      if (!has_form(c, width, start)) continue;
      AnyGenerator rng = start;
      EXPECT_TRUE(same(drawn(c, Arrays(device(), c, tuples, {count}, {1}), {count}, rng),
                       by_definition(c, start, count, [&](uint64_t i) { return tuples[i]; })))
          << c.name();

      // The middle axis is broadcast, the last one runs backwards, and the first is the array's fastest.
      const Arrays arrays(device(), c, tuples, {5, 1, 67}, {1, 0, -5}, count - 5);
      const Bytes expected = by_definition(
          c, start, n, [&](uint64_t i) { return tuples[(i / (9 * 67)) + (5 * (66 - (i % 67)))]; });
      rng = start;
      EXPECT_TRUE(same(drawn(c, arrays, shape, rng), expected)) << c.name();
      AnyGenerator other = start;
      const Slice slice(n, 101, n - 200);
      EXPECT_TRUE(same(drawn(c, arrays, shape, other, &slice),
                       {expected.begin() + (101 * size), expected.end() - (99 * size)}))
          << c.name();
      EXPECT_TRUE(other == rng);
    }
  }
}

TEST_P(ParametersPerElement, MixedFormsFollowOneAnotherOnTheHostAndAreRefusedElsewhere) {
  for (const Case& c : cases()) {
    if (c.variant->forms[0] == c.variant->forms[1]) continue;
    const auto forms = tuples_by_form(c, 20);
    std::vector<Tuple> tuples(20);
    for (size_t i = 0; i < tuples.size(); ++i)
      tuples[i] = (i == 9 || (i > 2 && below(2) == 0) ? forms.rbegin()->second : forms.begin()->second)[i];
    const Arrays arrays(device(), c, tuples, {20}, {1});
    const AnyGenerator start = any_generator();
    AnyGenerator rng = start;
    const Slice part(20, 0, 2);
    EXPECT_REFUSED("mix", drawn(c, arrays, {20}, rng, &part));
    if (!device().is_host()) {
      EXPECT_REFUSED("mix", drawn(c, arrays, {20}, rng));
      EXPECT_TRUE(rng == start);
      continue;
    }
    AnyGenerator reference = start;
    Bytes expected;
    for (const Tuple& tuple : tuples)
      std::ranges::copy(filled(host(), 1, reference, c.shared(tuple)), std::back_inserter(expected));
    EXPECT_TRUE(same(drawn(c, arrays, {20}, rng), expected)) << c.name();
    EXPECT_TRUE(rng == reference) << c.name();
  }
}

TEST_P(ParametersPerElement, ABadOneIsRefusedOrMarked) {
  for (const Case& c : cases()) {
    const unsigned last = c.parameter_count() - 1;
    if (!is_float(c.variant->parameter_types[last])) continue;
    auto [width, tuples] = *tuples_by_form(c, 100).begin();
    tuples[41][last] = Number(double{NAN});
    const Arrays arrays(device(), c, tuples, {100}, {1});
    AnyGenerator rng = Rng(1);
    if (device().is_host() || c.variant->forms[0] != c.variant->forms[1] ||
        c.variant->type == Type::boolean) {
      EXPECT_REFUSED("element 41", drawn(c, arrays, {100}, rng)) << c.name();
      EXPECT_EQ(position_of(rng), 0U);
      continue;
    }
    if (!has_form(c, width, rng)) continue;
    const size_t size = size_of(c.variant->type);
    Bytes expected = by_definition(c, rng, 100, [&](uint64_t i) { return tuples[i == 41 ? 0 : i]; });
    // NaN, or the largest integer.
    std::memset(&expected[41 * size], 0xff, size);
    if (is_float(c.variant->type) || is_signed_integer(c.variant->type)) expected[(42 * size) - 1] = 0x7f;
    EXPECT_TRUE(same(drawn(c, arrays, {100}, rng), expected)) << c.name();
  }
}

}  // namespace
}  // namespace tandem::test
