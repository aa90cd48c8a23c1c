// A request for vectors: it builds the law's tables, and turns the rest into a request for the raw values.
#include "runtime/vectors.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

std::span<const uint64_t> shape_of(const Argument& argument) {
  const auto* array = std::get_if<ArrayView>(&argument);
  return array != nullptr ? array->shape : std::span<const uint64_t>();
}

// The same array with an entry for each set: its first.
ArrayView sets_of(const ArrayView& array, unsigned axes) {
  const size_t rank = array.shape.size() - axes;
  return {array.data, array.type, array.shape.first(rank), array.strides.first(rank), array.on_device};
}

// A request's parameters on the host, packed and in their own types.
class PackedParameters {
 public:
  PackedParameters(const Request& request, const Variant& variant, uint64_t length) : given_{length, {}, {}} {
    std::vector<int64_t> strides[MOST_PARAMETERS];
    for (unsigned k = 0; k < variant.metadata->parameter_count(); ++k) {
      const Conversion convert{variant, k};
      const Parameter& parameter = variant.metadata->parameters[k];
      const Argument argument =
          k < request.parameters.size() ? request.parameters[k] : Number(parameter.usual);
      const void* entries = &numbers_[k];
      uint64_t count = 1;
      if (const auto* array = std::get_if<ArrayView>(&argument)) {
        check_broadcast(sets_of(*array, parameter.axes), request.shape);
        count = pack(request.device, convert, *array, strides[k]);
        entries = copies_.back().get();
      } else {
        numbers_[k] = convert(std::get<Number>(argument));
      }
      if (convert.type() == Type::f64) {
        given_.entries[k].reals = {static_cast<const double*>(entries), count};
      } else {
        given_.entries[k].counts = {static_cast<const uint64_t*>(entries), count};
      }
    }
    for (size_t from_last = 0; from_last < request.shape.size(); ++from_last) {
      int64_t along[MOST_PARAMETERS] = {};
      for (unsigned k = 0; k < MOST_PARAMETERS; ++k)
        along[k] = from_last < strides[k].size() ? strides[k][strides[k].size() - 1 - from_last] : 0;
      require<std::length_error>(
          given_.sets.add_axis(request.shape[request.shape.size() - 1 - from_last], along),
          "tandem: the parameters of vectors have at most 8 separate axes");
    }
  }

  const VectorParameters& get() const { return given_; }

 private:
  // Returns how many entries there are. `strides` gets the leading axes', in sets.
  uint64_t pack(Device& device, const Conversion& convert, ArrayView array, std::vector<int64_t>& strides) {
    const size_t rank = array.shape.size() - convert.variant.metadata->parameters[convert.place].axes;
    if (array.on_device) copies_.push_back(download(device, convert, array));
    // A set that a stride of 0 repeats is packed once.
    Shape shape(array.shape.begin(), array.shape.end());
    uint64_t sets = 1;
    strides.assign(rank, 0);
    for (size_t axis = rank; axis-- > 0; sets *= shape[axis]) {
      if (array.strides[axis] == 0) shape[axis] = least<uint64_t>(shape[axis], 1);
      if (shape[axis] != 1) strides[axis] = static_cast<int64_t>(sets);
    }
    array.shape = shape;
    std::vector<int64_t> unused;
    copies_.push_back(convert(array, true, unused));
    return product_of(shape);
  }

  VectorParameters given_;
  uint64_t numbers_[MOST_PARAMETERS] = {};
  std::vector<std::shared_ptr<const void>> copies_;
};

// A request for no vectors reads no parameters, so this checks them for a vector of each set.
void check_sets(Request request, const Variant& variant, const VectorShape& shape) {
  Shape sets = shape.sets;
  if (product_of(sets) == 0) return;
  request.slice = nullptr;
  request.shape = sets;
  if (variant.vectors->upload != nullptr) {
    variant.vectors->upload(dry_run(), PackedParameters(request, variant, shape.length).get());
    return;
  }
  const std::function<void(Device&)> nothing;
  sets.push_back(shape.length);
  request.shape = sets;
  request.then = &nothing;
  if (shape.length != 0) prepare(request);
}

}  // namespace

VectorShape vector_shape(DistributionId id, std::span<const Argument> arguments) {
  const Metadata& metadata = metadata_of(id);
  check_parameter_count(metadata, arguments.size());
  std::optional<uint64_t> length;
  std::vector<Argument> sets;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Parameter& parameter = metadata.parameters[k];
    const std::span<const uint64_t> shape = shape_of(arguments[k]);
    const auto refuse = [&](const std::string& cause) {
      throw std::invalid_argument(std::string("tandem::") + metadata.cpp_name + ": " +
                                  name_in_messages(parameter) + cause);
    };
    if (shape.size() < parameter.axes)
      refuse(parameter.axes == 1 ? " must be a sequence" : " must be a square matrix");
    for (const uint64_t extent : shape.last(parameter.axes)) {
      if (extent != length.value_or(extent))
        refuse(" has the shape " + text_of(shape) + ", but the vectors have the length " +
               std::to_string(length.value_or(0)));
      length = extent;
    }
    if (shape.size() > parameter.axes)
      sets.emplace_back(sets_of(std::get<ArrayView>(arguments[k]), parameter.axes));
  }
  return {length.value_or(0), broadcast_shape(sets).value_or(Shape())};
}

void draw_vectors(const Request& request, AnyGenerator& rng, Unlock unlock) {
  const Variant& variant = variant_of(request.distribution, request.type);
  const VectorKind& kind = *variant.vectors;
  const VectorShape own_shape = vector_shape(request.distribution, request.parameters);
  const uint64_t length = own_shape.length;
  check_length(*variant.metadata, length, kind.most_length);
  if (request.whole_size() == 0 && request.device.is_host()) check_sets(request, variant, own_shape);

  const Slice vectors = request.slice != nullptr ? *request.slice : Slice(request.size(), 0, request.size());
  const int64_t unit = request.component_stride ? 1 : static_cast<int64_t>(length);
  const int64_t stride = request.component_stride.value_or(1);
  const Slice components = vectors.of_components(length, unit, stride);
  Shape shape(request.shape.begin(), request.shape.end());
  shape.push_back(length);

  // Copies to and from a device wait for its stream, and so does freeing them.
  OwnedTerms owned{{length, {}, {}}, {}};
  const bool is_quick = request.device.is_host() && entries_in(request.parameters) < QUICK_VALUES;
  if (kind.upload != nullptr)
    run_blocking(is_quick, unlock, [&] {
      owned = kind.upload(request.device, PackedParameters(request, variant, length).get());
    });
  const std::function<void(Device&)> finish = [&](Device& device) {
    if (components.size() != 0)
      device.finish_vectors(kind,
                            {request.out, vectors.region(), vectors.run_stride(), unit, stride, owned.terms});
  };

  Request raw = request;
  raw.distribution = distribution_named(kind.raw_name);
  raw.parameters = kind.upload != nullptr ? std::span<const Argument>() : request.parameters;
  raw.shape = shape;
  raw.slice = &components;
  raw.then = &finish;
  run_then_free(
      request.device.is_host() || kind.upload == nullptr, unlock, [&] { draw_values(raw, rng, unlock); },
      [&] { owned.memory = {}; });
}

}  // namespace tandem::runtime
