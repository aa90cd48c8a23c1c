// The distributions by name.
#include "dynamic/any.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "dynamic/device.hpp"
#include "tandem/fill/tables.hpp"

namespace tandem {

// Enough of a back end for the distributions that own a table.
template <>
struct detail::Backend<dynamic::Device*> {
  static std::shared_ptr<const void> upload(dynamic::Device* device, const void* data, size_t bytes) {
    return device->upload(data, bytes);
  }
};

namespace dynamic {
namespace {

struct Request;

// What `PerElement` reads.
enum class Arrays : uint8_t { none, own_type, doubles, trials_and_doubles };

struct Entry {
  std::string_view name, parameters;
  size_t least, most;  // how many parameters
  Type usual;
  AnyDistribution (*make)(const Request&);
  Arrays arrays = Arrays::none;
};

struct Request {
  Device& device;
  const Entry& entry;
  Type type;
  const std::vector<Parameter>& parameters;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::invalid_argument("tandem: " + std::string(entry.name) + " " + cause);
  }
  [[noreturn]] void refuse_type() const { refuse("cannot give " + std::string(name_of(type))); }

  template <class T>
  T get(size_t i, T absent = 0) const {
    if (i >= parameters.size()) return absent;
    return std::visit([&](auto value) { return convert<T>(i, value); }, parameters[i]);
  }

  template <class T>
  Column<T> column(size_t i, T absent = 0) const {
    const Array* array = i < parameters.size() ? std::get_if<Array>(&parameters[i]) : nullptr;
    return array != nullptr ? Column<T>(static_cast<const T*>(array->data)) : Column<T>(get<T>(i, absent));
  }

  // The length of the arrays among the parameters, or 0.
  uint64_t count() const {
    for (const Parameter& parameter : parameters) {
      if (const auto* array = std::get_if<Array>(&parameter)) return array->count;
    }
    return 0;
  }

  template <class D>
  AnyDistribution of(const D& distribution) const {
    return detail::with_sampler(distribution, [&](const auto& sampler) -> AnyDistribution {
      if constexpr (std::is_constructible_v<AnySampler, decltype(sampler)>) {
        return {type, sampler, nullptr};
      } else {
        refuse_type();
      }
    });
  }

  AnyDistribution owning(const WeightedChoice& choice) const {
    if (type != Type::u32 && type != Type::i32) refuse_type();
    return {type, static_cast<const Choice&>(choice), std::make_shared<WeightedChoice>(choice)};
  }

  // Calls `make` with a value of the requested type, if `Allowed` has it.
  template <template <class> class Allowed, class Make>
  AnyDistribution among(const Make& make) const {
    return with_type(type, [&](auto value) -> AnyDistribution {
      if constexpr (Allowed<decltype(value)>::value) {
        return of(make(value));
      } else {
        refuse_type();
      }
    });
  }

 private:
  template <class T, class From>
  T convert(size_t i, From value) const {
    if constexpr (std::is_same_v<From, Array>) {
      refuse("takes no array as parameter " + std::to_string(i + 1));
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value);
    } else if constexpr (std::is_same_v<From, double>) {
      if (!(detail::is_finite(value) && std::abs(value) < 0x1p63 && value == std::trunc(value))) {
        refuse("needs a whole number as parameter " + std::to_string(i + 1));
      }
      return convert<T>(i, static_cast<int64_t>(value));
    } else {
      const auto narrowed = static_cast<T>(value);
      if (static_cast<From>(narrowed) != value || (narrowed > 0) != (value > 0)) {
        refuse("has parameter " + std::to_string(i + 1) + ", " + std::to_string(value) +
               ", out of range for " + std::string(name_of(type)));
      }
      return narrowed;
    }
  }
};

template <class T>
using Anything = std::true_type;
template <class T>
using Reals = std::is_floating_point<T>;
template <class T>
using Floats = std::is_floating_point<detail::RealOf<T>>;
template <class T>
using Integers = std::bool_constant<detail::is_integer<T>>;
template <class T>
using Unsigned = std::bool_constant<detail::is_integer<T> && std::is_unsigned_v<T>>;
template <class T>
using Counts = std::bool_constant<detail::is_integer<T> && sizeof(T) >= 4>;
template <class T>
using Longs = std::is_same<T, int64_t>;
template <class T>
using Bytes = std::bool_constant<std::is_same_v<T, bool> || std::is_same_v<T, uint8_t>>;

// For a distribution of two real parameters.
template <template <class> class D, template <class> class Allowed, int First>
AnyDistribution two_reals(const Request& r) {
  return r.among<Allowed>([&](auto value) {
    using Real = detail::RealOf<decltype(value)>;
    return D<decltype(value)>(r.get<Real>(0, First), r.get<Real>(1, 1));
  });
}

template <template <class> class D, template <class> class Allowed, int First>
AnyDistribution two_columns(const Request& r) {
  if (r.count() == 0) return two_reals<D, Allowed, First>(r);
  return r.among<Reals>([&](auto value) {
    using T = decltype(value);
    return PerElement<D<T>>(r.count(), r.column<T>(0, First), r.column<T>(1, 1));
  });
}

template <template <class> class D, template <class> class Allowed>
AnyDistribution plain(const Request& r) {
  return r.among<Allowed>([](auto value) { return D<decltype(value)>{}; });
}

template <class T>
using StandardBits = Standard<std::conditional_t<detail::is_integer<T>, detail::BitsOf<T>, T>>;

AnyDistribution below(const Request& r) {
  return r.among<Unsigned>([&](auto value) { return Below<decltype(value)>(r.get<uint64_t>(0)); });
}

AnyDistribution uniform_int(const Request& r) {
  return r.among<Integers>([&](auto value) {
    using T = decltype(value);
    return UniformInt<T>(r.get<T>(0), r.get<T>(1));
  });
}

AnyDistribution exponential(const Request& r) {
  return r.among<Reals>(
      [&](auto value) { return Exponential<decltype(value)>(r.get<decltype(value)>(0, 1)); });
}

AnyDistribution exponential_mean(const Request& r) {
  if (r.count() != 0) {
    return r.among<Reals>([&](auto value) {
      using T = decltype(value);
      return PerElement<typename Exponential<T>::ByMean>(r.count(), r.column<T>(0));
    });
  }
  return r.among<Reals>(
      [&](auto value) { return Exponential<decltype(value)>::with_mean(r.get<decltype(value)>(0)); });
}

AnyDistribution truncated_normal(const Request& r) {
  return r.among<Floats>([&](auto value) {
    using Real = detail::RealOf<decltype(value)>;
    return TruncatedNormal<decltype(value)>(r.get<Real>(0), r.get<Real>(1), r.get<Real>(2), r.get<Real>(3));
  });
}

AnyDistribution bernoulli(const Request& r) {
  if (r.count() != 0)
    return r.among<Bytes>(
        [&](auto /*value*/) { return PerElement<Bernoulli>(r.count(), r.column<double>(0)); });
  return r.among<Bytes>([&](auto /*value*/) { return Bernoulli(r.get<double>(0, 0.5)); });
}

AnyDistribution poisson(const Request& r) {
  if (r.count() != 0)
    return r.among<Longs>(
        [&](auto /*value*/) { return PerElement<Poisson<int64_t>>(r.count(), r.column<double>(0)); });
  return r.among<Counts>([&](auto value) { return Poisson<decltype(value)>(r.get<double>(0, 1)); });
}

AnyDistribution binomial(const Request& r) {
  if (r.count() != 0) {
    return r.among<Longs>([&](auto /*value*/) {
      return PerElement<Binomial<int64_t>>(r.count(), r.column<uint64_t>(0), r.column<double>(1));
    });
  }
  return r.among<Counts>(
      [&](auto value) { return Binomial<decltype(value)>(r.get<uint64_t>(0), r.get<double>(1)); });
}

AnyDistribution poisson_table(const Request& r) {
  return r.owning(PoissonTable(&r.device, r.get<double>(0)));
}

// The weights come one by one, or as one array on the host.
AnyDistribution choice(const Request& r) {
  if (const auto* array = std::get_if<Array>(r.parameters.data())) {
    return r.owning(WeightedChoice(&r.device, static_cast<const double*>(array->data), array->count));
  }
  std::vector<double> weights(r.parameters.size());
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = r.get<double>(i);
  return r.owning(WeightedChoice(&r.device, weights));
}

constexpr Entry ENTRIES[] = {
    {"standard", "", 0, 0, Type::u64, plain<StandardBits, Anything>},
    {"unit", "", 0, 0, Type::f64, plain<Standard, Floats>},
    {"standard_normal", "", 0, 0, Type::f64, plain<detail::StandardNormalFor, Floats>},
    {"standard_exponential", "", 0, 0, Type::f64, plain<StandardExponential, Reals>},
    {"uniform", "[a=0 b=1]", 0, 2, Type::f64, two_columns<Uniform, Floats, 0>, Arrays::own_type},
    {"normal", "[mean=0 sd=1]", 0, 2, Type::f64, two_columns<Normal, Floats, 0>, Arrays::own_type},
    {"uniform_int", "lo hi", 2, 2, Type::i64, uniform_int},
    {"below", "range", 1, 1, Type::u64, below},
    {"exponential", "[rate=1]", 0, 1, Type::f64, exponential},
    {"exponential_mean", "mean", 1, 1, Type::f64, exponential_mean, Arrays::own_type},
    {"open_uniform", "", 0, 0, Type::f64, plain<OpenUniform, Reals>},
    {"bernoulli", "[p=0.5]", 0, 1, Type::boolean, bernoulli, Arrays::doubles},
    {"log_normal", "[mean=0 sd=1]", 0, 2, Type::f64, two_reals<LogNormal, Reals, 0>},
    {"truncated_normal", "mean sd lo hi", 4, 4, Type::f64, truncated_normal},
    {"gumbel", "[location=0 scale=1]", 0, 2, Type::f64, two_reals<Gumbel, Reals, 0>},
    {"gamma", "shape [scale=1]", 1, 2, Type::f64, two_columns<Gamma, Reals, 1>, Arrays::own_type},
    {"log_gamma", "shape [scale=1]", 1, 2, Type::f64, two_reals<LogGamma, Reals, 1>},
    {"beta", "a b", 2, 2, Type::f64, two_reals<Beta, Reals, 1>},
    {"poisson", "mean", 1, 1, Type::i64, poisson, Arrays::doubles},
    {"poisson_table", "mean", 1, 1, Type::u32, poisson_table},
    {"binomial", "trials p", 2, 2, Type::i64, binomial, Arrays::trials_and_doubles},
    {"choice", "weight...", 1, ~size_t{0}, Type::u32, choice},
};

const Entry& entry_named(std::string_view name) {
  for (const Entry& entry : ENTRIES) {
    if (entry.name == name) return entry;
  }
  throw std::invalid_argument("tandem: no distribution is named '" + std::string(name) + "'; these are:\n" +
                              describe_distributions());
}

template <class T>
bool read_whole(std::string_view text, T& value) {
  const char* first = text.data();
  const auto result = std::from_chars(first, first + text.size(), value);
  return result.ec == std::errc() && result.ptr == first + text.size();
}

}  // namespace

Type type_named(std::string_view name) {
  const auto* found = std::find(std::begin(TYPE_NAMES), std::end(TYPE_NAMES), name);
  if (found == std::end(TYPE_NAMES))
    throw std::invalid_argument("tandem: no type is named '" + std::string(name) + "'");
  return static_cast<Type>(found - std::begin(TYPE_NAMES));
}

Parameter parse_parameter(const std::string& text) {
  const std::string_view digits = std::string_view(text).substr(text.rfind('+', 0) == 0 ? 1 : 0);
  if (uint64_t whole = 0; read_whole(digits, whole)) return whole;
  if (int64_t whole = 0; read_whole(digits, whole)) return whole;
  if (double real = 0; read_whole(digits, real)) return real;
  throw std::invalid_argument("tandem: '" + text + "' is not a number");
}

AnyDistribution make_distribution(Device& device, std::string_view name, Type type,
                                  const std::vector<Parameter>& parameters) {
  const Request request{device, entry_named(name), type, parameters};
  if (parameters.size() < request.entry.least || parameters.size() > request.entry.most) {
    request.refuse(request.entry.most == 0 ? "takes no parameters"
                                           : "takes the parameters " + std::string(request.entry.parameters));
  }
  return request.entry.make(request);
}

AnyDistribution parse_distribution(Device& device, const std::string& words) {
  std::istringstream in(words);
  std::string name;
  std::string type;
  in >> name >> type;
  std::vector<Parameter> parameters;
  for (std::string word; in >> word;) parameters.push_back(parse_parameter(word));
  return make_distribution(device, name, type_named(type), parameters);
}

std::string describe_distributions() {
  std::string text;
  for (const Entry& entry : ENTRIES)
    text.append("  ").append(entry.name).append(" ").append(entry.parameters).append("\n");
  return text;
}

std::optional<Type> array_type(std::string_view name, size_t place, Type output) {
  const Arrays arrays = entry_named(name).arrays;
  if (arrays == Arrays::none) return std::nullopt;
  if (arrays == Arrays::own_type) return output;
  return arrays == Arrays::trials_and_doubles && place == 0 ? Type::i64 : Type::f64;
}

Type usual_type(std::string_view name) { return entry_named(name).usual; }

}  // namespace dynamic
}  // namespace tandem
