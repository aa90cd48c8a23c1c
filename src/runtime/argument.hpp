// A parameter as a binding hands it over, and its conversion to the type that a distribution reads.
#pragma once

#include "runtime/number.hpp"
#include "runtime/registry.hpp"

namespace tandem::runtime {

using Shape = std::vector<uint64_t>;

// It owns nothing.
struct ArrayView {
  const void* data;
  std::optional<Type> type;  // without one, the entries are `Number`s
  std::span<const uint64_t> shape;
  std::span<const int64_t> strides;  // in entries
  bool on_device = false;            // the host cannot read it

  // How many entries it holds, with each that a stride of 0 repeats counted once.
  uint64_t distinct_size() const;
  detail::ByteRange memory() const;
  Number first() const;

  // Along an axis of a shape that it is broadcast to, counted from the last.
  int64_t broadcast_stride(size_t from_last) const {
    const size_t axis = shape.size() - 1 - from_last;
    return from_last < shape.size() && shape[axis] != 1 ? strides[axis] : 0;
  }
};

using Argument = std::variant<Number, ArrayView>;

// The shape that the arrays among some arguments broadcast to. It is empty if there are none.
std::optional<Shape> broadcast_shape(std::span<const Argument> arguments);

// Throws unless the array broadcasts to this shape.
void check_broadcast(const ArrayView& array, std::span<const uint64_t> shape);

// Gives `arrays` the axes of a shape that these broadcast to. Some may be null. It returns false if too many
// axes remain after joining those that continue one another.
bool add_axes(std::span<const ArrayView* const, detail::MOST_PARAMETERS> views,
              std::span<const uint64_t> shape, detail::ParameterArrays& arrays);

// A list on the host as doubles, for the first parameter of `variant`.
std::vector<double> weights_of(const Variant& variant, const ArrayView& array);

// Such as "(2, 3)".
std::string text_of(std::span<const uint64_t> shape);

// Turns numbers into one parameter of a distribution. It refuses an integer that the parameter's type cannot
// hold.
struct Conversion {
  const Variant& variant;
  unsigned place;
  bool less_one = false;  // for an upper bound that is excluded

  Type type() const { return variant.parameter_types[place]; }

  // The bits of the converted value.
  uint64_t operator()(const Number& number) const;

  // Packs the entries of an array on the host in C order. An axis with a stride of 0 is packed once, unless
  // `expand`. `strides` gets those of the result.
  std::shared_ptr<void> operator()(const ArrayView& array, bool expand, std::vector<int64_t>& strides) const;

  [[noreturn]] void throw_invalid(const std::string& cause) const;
};

}  // namespace tandem::runtime
