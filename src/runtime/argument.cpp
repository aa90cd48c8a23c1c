#include "runtime/argument.hpp"

#include <algorithm>

namespace tandem::runtime {
namespace {

using namespace detail;

size_t entry_size(const ArrayView& array) { return array.type ? size_of(*array.type) : sizeof(Number); }

template <class From>
Number number_of(From entry) {
  if constexpr (is_short_float<From> || std::is_floating_point_v<From>) {
    return static_cast<double>(entry);
  } else {
    return entry;
  }
}

template <class From>
void convert_row(const Conversion& convert, const From* from, int64_t stride, uint64_t count,
                 unsigned char* to) {
  const auto entry = [&](uint64_t i) { return from[static_cast<int64_t>(i) * stride]; };
  const auto cast_all = [&]<class Real>(Real* reals) {
    for (uint64_t i = 0; i < count; ++i) reals[i] = number_of(entry(i)).template real<Real>();
  };
  if (convert.type() == Type::f32) return cast_all(reinterpret_cast<float*>(to));
  if (convert.type() == Type::f64) return cast_all(reinterpret_cast<double*>(to));
  // The low bytes are the value. Writing all eight is quicker, and the caller leaves room for that.
  const size_t size = size_of(convert.type());
  if constexpr (std::is_integral_v<From>) {
    From lowest = entry(0);
    From highest = lowest;
    for (uint64_t i = 0; i < count; ++i) {
      lowest = least(lowest, entry(i));
      highest = greatest(highest, entry(i));
      const uint64_t bits = static_cast<uint64_t>(entry(i)) - (convert.less_one ? 1 : 0);
      copy_bytes(to + (i * size), &bits, sizeof(bits));
    }
    // These throw unless every entry fits.
    convert(lowest);
    convert(highest);
  } else {
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t bits = convert(number_of(entry(i)));
      copy_bytes(to + (i * size), &bits, sizeof(bits));
    }
  }
}

}  // namespace

uint64_t ArrayView::distinct_size() const {
  uint64_t size = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    size *= strides[axis] == 0 ? least<uint64_t>(shape[axis], 1) : shape[axis];
  return size;
}

ByteRange ArrayView::memory() const {
  if (distinct_size() == 0) return {data, 0};
  int64_t lowest = 0;
  int64_t highest = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    (strides[axis] < 0 ? lowest : highest) += strides[axis] * static_cast<int64_t>(shape[axis] - 1);
  const size_t size = entry_size(*this);
  return {static_cast<const char*>(data) + (lowest * static_cast<int64_t>(size)),
          static_cast<uint64_t>(highest - lowest + 1) * size};
}

Number ArrayView::first() const {
  const auto read = [&]<class From>(From /*entry*/) { return number_of(*static_cast<const From*>(data)); };
  return type ? with_type(*type, read) : read(Number());
}

std::string text_of(std::span<const uint64_t> shape) {
  std::string text;
  for (const uint64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

std::optional<Shape> broadcast_shape(std::span<const Argument> arguments) {
  std::optional<Shape> all;
  for (const Argument& argument : arguments) {
    const auto* array = std::get_if<ArrayView>(&argument);
    if (array == nullptr) continue;
    Shape joint = all.value_or(Shape());
    joint.insert(joint.begin(), array->shape.size() - least(joint.size(), array->shape.size()), 1);
    for (auto extent = joint.end() - std::ssize(array->shape); const uint64_t own : array->shape) {
      if (own != 1 && *extent != 1 && own != *extent) {
        throw std::invalid_argument("tandem: parameters of the shapes " + text_of(all.value_or(Shape())) +
                                    " and " + text_of(array->shape) + " do not broadcast together");
      }
      if (own != 1) *extent = own;
      ++extent;
    }
    all = std::move(joint);
  }
  return all;
}

void check_broadcast(const ArrayView& array, std::span<const uint64_t> shape) {
  const auto fits = [](uint64_t own, uint64_t extent) { return own == 1 || own == extent; };
  if (array.shape.size() > shape.size() ||
      !std::ranges::equal(array.shape, shape.last(array.shape.size()), fits)) {
    throw std::invalid_argument("tandem: a parameter of the shape " + text_of(array.shape) +
                                " does not broadcast to " + text_of(shape));
  }
}

bool add_axes(std::span<const ArrayView* const, detail::MOST_PARAMETERS> views,
              std::span<const uint64_t> shape, detail::ParameterArrays& arrays) {
  for (size_t from_last = 0; from_last < shape.size(); ++from_last) {
    int64_t strides[detail::MOST_PARAMETERS];
    for (size_t k = 0; k < views.size(); ++k)
      strides[k] = views[k] != nullptr ? views[k]->broadcast_stride(from_last) : 0;
    if (!arrays.add_axis(shape[shape.size() - 1 - from_last], strides)) return false;
  }
  return true;
}

std::vector<double> weights_of(const Variant& variant, const ArrayView& array) {
  const Conversion convert{variant, 0};
  if (array.on_device || array.shape.size() != 1) convert.throw_invalid("must be a list on the host");
  std::vector<int64_t> strides;
  const bool is_packed = array.type == Type::f64 && array.strides[0] == 1;
  const std::shared_ptr<void> packed = is_packed ? nullptr : convert(array, true, strides);
  const auto* first = static_cast<const double*>(is_packed ? array.data : packed.get());
  return {first, first + array.shape[0]};
}

void Conversion::throw_invalid(const std::string& cause) const {
  throw std::invalid_argument(std::string("tandem::") + variant.metadata->cpp_name + ": " +
                              name_in_messages(variant.metadata->parameters[place]) + " " + cause);
}

uint64_t Conversion::operator()(const Number& number) const {
  if (type() == Type::f64) return std::bit_cast<uint64_t>(number.real<double>());
  if (type() == Type::f32) return std::bit_cast<uint32_t>(number.real<float>());
  const std::optional<Int128> whole = number.whole();
  if (!whole) throw_invalid("must be a whole number, not " + number.text());
  const unsigned bits = type() == Type::boolean ? 1 : 8 * static_cast<unsigned>(size_of(type()));
  const Int128 lowest = is_signed_integer(type()) ? -(Int128{1} << (bits - 1)) : 0;
  const Int128 value = *whole - (less_one ? 1 : 0);
  if (less_one && *whole == lowest) throw_invalid("leaves no value below it: low must be below high");
  if (value < lowest || value - lowest >= Int128{1} << bits)
    throw_invalid("is " + number.text() + ", which is out of range for whole numbers of type " +
                  std::string(name_of(type())));
  return static_cast<uint64_t>(value);
}

std::shared_ptr<void> Conversion::operator()(const ArrayView& array, bool expand,
                                             std::vector<int64_t>& strides) const {
  Shape shape(array.shape.begin(), array.shape.end());
  strides.assign(shape.size(), 0);
  uint64_t count = 1;
  for (size_t axis = shape.size(); axis-- > 0; count *= shape[axis]) {
    if (array.strides[axis] == 0 && !expand) shape[axis] = least<uint64_t>(shape[axis], 1);
    if (shape[axis] != 1) strides[axis] = static_cast<int64_t>(count);
  }
  const size_t size = size_of(type());
  const std::shared_ptr packed = std::make_unique_for_overwrite<uint64_t[]>((count * size / 8) + 2);

  // A row is the last axis that is longer than 1.
  size_t rank = shape.size();
  while (rank > 0 && shape[rank - 1] == 1) --rank;
  const uint64_t length = rank == 0 ? 1 : shape[rank - 1];
  const int64_t stride = rank == 0 ? 0 : array.strides[rank - 1];
  for (uint64_t first = 0; first < count; first += length) {
    int64_t offset = 0;
    uint64_t rest = first / length;
    for (size_t axis = rank - least<size_t>(rank, 1); axis-- > 0; rest /= shape[axis])
      offset += static_cast<int64_t>(rest % shape[axis]) * array.strides[axis];
    const auto convert = [&]<class From>(From /*entry*/) {
      convert_row(*this, static_cast<const From*>(array.data) + offset, stride, length,
                  reinterpret_cast<unsigned char*>(packed.get()) + (first * size));
    };
    array.type ? with_type(*array.type, convert) : convert(Number());
  }
  return packed;
}

}  // namespace tandem::runtime
