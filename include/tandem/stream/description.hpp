// How a distribution of the library describes itself. Its checks and messages follow from this, and so do its
// arrays of parameters, its entries in C, Fortran, Python and the command line, its property tests and its
// benchmarks.
//
//   struct LaplaceDescription : Description {
//     using Types = RealTypes;
//     static TANDEM_FN constexpr Metadata metadata() { ... }
//
//     template <class T, unsigned Form, class P>
//     static TANDEM_FN LaplaceSampler<P> prepare(P location, P scale) { return {location, scale}; }
//   };
//
// `prepare` turns parameters into a sampler, which holds the terms that its map needs. Both are templates on
// lanes: `P` is one number where all elements share their parameters, and a vector where each has its own.
#pragma once

#include "tandem/base/checked.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem::detail {

using RealTypes = TypeList<float, double>;
using FloatTypes = TypeList<half, bfloat16, float, double>;
using CountTypes = TypeList<uint32_t, uint64_t, int32_t, int64_t>;

enum class ParameterType : uint8_t {
  real,     // double for double outputs, and else float
  float64,  // double for every output
  uint64,
  output,  // the output's own integer type
  weights  // a list of doubles, from which a table is built
};

// "Normal" floats are those that are not zero, subnormal, infinite or NaN.
enum class Constraint : uint8_t {
  none,
  finite,
  not_negative,
  without_sign,  // NumPy refuses a shape of -0.0
  positive,
  positive_normal,
  zero_or_normal,
  positive_probability,
  probability
};

inline constexpr bool REQUIRED = true;
inline constexpr unsigned MOST_PARAMETERS = 4;

struct Parameter {
  const char* name = nullptr;
  const char* python_name = nullptr;
  ParameterType type = ParameterType::real;
  Constraint constraint = Constraint::none;
  double usual = 0;  // the default; where there is none, a harmless value
  bool required = false;
};

struct Metadata {
  const char* name;         // in C, Fortran and the command line
  const char* cpp_name;     // for messages
  const char* python_name;  // null if no method follows from the description alone
  const char* summary;
  const char* usual_type;
  // A type and parameters for each sampler and each branch of it, parted by semicolons. Each has a known
  // answer.
  const char* examples;
  Parameter parameters[MOST_PARAMETERS];

  // For the manual and the docstrings, with Python's names. The density may be a mass function.
  const char* density = "";
  const char* method = "";
  const char* limits = "";  // beyond each parameter's own constraint

  TANDEM_FN constexpr unsigned parameter_count() const {
    unsigned count = 0;
    while (count < MOST_PARAMETERS && parameters[count].name != nullptr) ++count;
    return count;
  }
};

// The base of every description, with the defaults of its optional members.
struct Description {
  // With 2, `use_second<T>(parameters...)` chooses between two samplers that take different numbers of bits,
  // and `prepare` makes the one numbered `Form`.
  template <class T>
  static constexpr unsigned forms = 1;

  // If true, `build(where, parameters)` makes a table where the fills run, and no parameter may vary by
  // element.
  static constexpr bool builds_table = false;

  // If true, `prepare` tells signed outputs from unsigned ones, so they cannot share a kernel for arrays.
  static constexpr bool reads_sign = false;

  // What is wrong with parameters that each meet their own constraint, or null.
  template <class T, class... P>
  static TANDEM_FN const char* cross_check(P... /*parameters*/) {
    return nullptr;
  }
};

template <class D>
inline constexpr unsigned parameter_count = D::metadata().parameter_count();

template <class D, size_t I>
inline constexpr ParameterType parameter_type = D::metadata().parameters[I].type;

// The C++ type of parameter `I`, for outputs of type `T`.
template <class D, class T, size_t I>
using ParameterOf = std::conditional_t<
    parameter_type<D, I> == ParameterType::real, RealOf<T>,
    std::conditional_t<parameter_type<D, I> == ParameterType::output, T,
                       std::conditional_t<parameter_type<D, I> == ParameterType::uint64, uint64_t, double>>>;

// A parameter as `prepare` takes it in each lane. Integers have 64 bits, with their sign extended.
template <class P>
using ParameterLane = std::conditional_t<std::is_floating_point_v<P>, P, uint64_t>;

template <class P>
TANDEM_FN Rebind<ParameterLane<P>, uint32_t> to_lane(P parameter) {
  if constexpr (std::is_floating_point_v<P>) {
    return rounded::fence(parameter);
  } else {
    return static_cast<uint64_t>(parameter);
  }
}

template <Constraint C, class P>
TANDEM_FN bool meets([[maybe_unused]] P x) {
  if constexpr (C == Constraint::none) {
    return true;
  } else if constexpr (C == Constraint::finite) {
    return is_finite(x);
  } else if constexpr (C == Constraint::not_negative) {
    return is_finite(x) && ordered_bits(x) >= 0;
  } else if constexpr (C == Constraint::without_sign) {
    return bit_cast<BitsOf<P>>(x) < Format<P>::infinity;
  } else if constexpr (C == Constraint::positive) {
    return is_positive(x);
  } else if constexpr (C == Constraint::positive_normal) {
    return is_ordinary(x);
  } else if constexpr (C == Constraint::zero_or_normal) {
    return is_ordinary(x) || magnitude_bits(x) == 0;
  } else if constexpr (C == Constraint::positive_probability) {
    return is_positive(x) && is_probability(x);
  } else {
    return is_probability(x);
  }
}

#ifndef __CUDACC_RTC__
// The parameter as messages name it: "sd (scale)" where Python has a name of its own.
inline std::string name_in_messages(const Parameter& parameter) {
  const std::string name = parameter.name;
  return name == parameter.python_name ? name : name + " (" + parameter.python_name + ")";
}

inline const char* wording_of(Constraint constraint) {
  constexpr const char* wordings[] = {"",
                                      " must be finite",
                                      " must be finite and not negative",
                                      " must be finite and not negative, nor -0.0",
                                      " must be positive and finite",
                                      " must be positive, finite and not subnormal",
                                      " must be finite, and neither negative nor subnormal",
                                      " must be above 0, and at most 1",
                                      " must be from 0 to 1"};
  return wordings[static_cast<size_t>(constraint)];
}

// `bad` numbers the first parameter that breaks its own constraint. If none does, `cause` is the
// cross-check's.
[[noreturn]] TANDEM_NOINLINE inline void throw_invalid(const Metadata& metadata, unsigned bad,
                                                       const char* cause) {
  std::string message = std::string("tandem::") + metadata.cpp_name + ": ";
  if (bad == MOST_PARAMETERS) throw std::invalid_argument(message + cause);
  const Parameter& parameter = metadata.parameters[bad];
  throw std::invalid_argument(message + name_in_messages(parameter) + wording_of(parameter.constraint));
}
#endif

// What follows from the description `D`, for outputs of type `T`.
template <class D, class T, class = std::make_index_sequence<parameter_count<D>>>
struct Described;

template <class D, class T, size_t... I>
struct Described<D, T, std::index_sequence<I...>> {
  static constexpr unsigned forms = D::template forms<T>;
  using Parameters = TypeList<ParameterOf<D, T, I>...>;

  template <unsigned Form>
  using SamplerOf = decltype(D::template prepare<T, Form>(to_lane(ParameterOf<D, T, I>{})...));

  static TANDEM_FN bool is_valid(ParameterOf<D, T, I>... p) {
    return (meets<constraint<I>>(p) && ...) && D::template cross_check<T>(p...) == nullptr;
  }

  // The host throws unless the parameters are valid. A kernel asserts; with NDEBUG it gets false.
  static TANDEM_FN bool validate(ParameterOf<D, T, I>... p) {
    const bool valid = is_valid(p...);
#ifdef TANDEM_ON_DEVICE
    assert(valid);
#else
    if (TANDEM_RARELY(!valid)) throw_by<explain>(p...);
#endif
    return valid;
  }

  // These trust their parameters.
  template <unsigned Form = 0>
  static TANDEM_FN SamplerOf<Form> prepare(ParameterOf<D, T, I>... p) {
    return D::template prepare<T, Form>(to_lane(p)...);
  }

  static TANDEM_FN unsigned form_of([[maybe_unused]] ParameterOf<D, T, I>... p) {
    if constexpr (forms == 1) {
      return 0;
    } else {
      return D::template use_second<T>(p...) ? 1 : 0;
    }
  }

  // The base of the public class: the sampler, or the choice between two.
  using Distribution =
      std::conditional_t<forms == 2, Either<SamplerOf<0>, SamplerOf<forms - 1>, T>,
                         std::conditional_t<is_integer<T>, Alias<SamplerOf<0>, T>, SamplerOf<0>>>;

  static TANDEM_FN Distribution make_trusted(ParameterOf<D, T, I>... p) {
    if constexpr (forms == 1) {
      return Distribution(prepare(p...));
    } else {
      Distribution either{};
      either.use_second = form_of(p...) == 1;
      if (either.use_second) {
        either.second = prepare<1>(p...);
      } else {
        either.first = prepare<0>(p...);
      }
      return either;
    }
  }

  // A kernel that goes on after bad parameters gets harmless ones, so that no rejection loop runs for ever.
  static TANDEM_FN Distribution make(ParameterOf<D, T, I>... p) {
    [[maybe_unused]] const bool valid = validate(p...);
    return make_trusted((valid ? p : usual<I>)...);
  }

 private:
  template <size_t K>
  static constexpr Constraint constraint = D::metadata().parameters[K].constraint;
  template <size_t K>
  static constexpr auto usual = static_cast<ParameterOf<D, T, K>>(D::metadata().parameters[K].usual);

#ifndef __CUDACC_RTC__
  [[noreturn]] static TANDEM_NOINLINE void explain(ParameterOf<D, T, I>... p) {
    unsigned bad = MOST_PARAMETERS;
    ((bad = bad == MOST_PARAMETERS && !meets<constraint<I>>(p) ? unsigned{I} : bad), ...);
    throw_invalid(D::metadata(), bad, bad == MOST_PARAMETERS ? D::template cross_check<T>(p...) : nullptr);
  }
#endif
};

template <class D, class T, class... P>
TANDEM_FN auto prepare(P... parameters) {
  return Described<D, T>::prepare(parameters...);
}

// The base of a public distribution. Its constructor checks the parameters, and prepares them.
template <class D, class T>
struct Prepared : Described<D, T>::Distribution {
  using DescribedBy = D;

 protected:
  template <class... P>
  TANDEM_FN explicit Prepared(P... parameters)
      : Described<D, T>::Distribution(Described<D, T>::make(parameters...)) {}

  template <class... P>
  TANDEM_FN explicit Prepared(Unchecked /*tag*/, P... parameters)
      : Described<D, T>::Distribution(Described<D, T>::make_trusted(parameters...)) {}
};

}  // namespace tandem::detail
