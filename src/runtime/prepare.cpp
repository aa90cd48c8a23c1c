// From a request's parameters to a sampler.
#include <algorithm>

#include "runtime/request.hpp"
#include "tandem/fill/forms.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

template <class Real>
bool meets_at_run_time(Constraint constraint, Real x) {
  return [&]<size_t... C>(std::index_sequence<C...>) {
    return ((static_cast<size_t>(constraint) != C || meets<static_cast<Constraint>(C)>(x)) && ...);
  }(std::make_index_sequence<static_cast<size_t>(Constraint::probability) + 1>());
}

// Whether these are integers, and none is the lowest of its type.
bool can_lose_one(ByteRange memory, Type type) {
  return with_type(type, [&]<class T>(T /*entry*/) {
    if constexpr (is_integer<T>) {
      const std::span entries(static_cast<const T*>(memory.first), memory.bytes / sizeof(T));
      return std::ranges::find(entries, std::numeric_limits<T>::min()) == entries.end();
    } else {
      return false;
    }
  });
}

ByteRange output_of(const Request& request) {
  return request.slice != nullptr ? extent_of(request.out, *request.slice, request.type)
                                  : ByteRange{request.out, request.size() * size_of(request.type)};
}

void check_on_device(Device& device, const Conversion& convert, const ArrayView& array) {
  if (device.is_host()) convert.throw_invalid("is on a device, so out must be on that device too");
  check_array(&device, array.memory());
}

void move_memory(ArrayView& array, const void* copy, bool on_device) {
  const auto offset = static_cast<const char*>(array.data) - static_cast<const char*>(array.memory().first);
  array.data = static_cast<const char*>(copy) + offset;
  array.on_device = on_device;
}

// Lays out arrays of parameters, checks them, and puts them where the device reads them.
class ArrayPreparer {
 public:
  ArrayPreparer(const Request& request, const Variant& variant, const Scalars& scalars)
      : request_(request), variant_(variant), scalars_(scalars) {}

  void prepare(AnyDistribution& result) {
    if (request_.rows == nullptr) request_.device.check();  // rows may be captured
    for (unsigned k = 0; k < request_.parameters.size(); ++k) {
      if (const auto* array = std::get_if<ArrayView>(&request_.parameters[k])) take(k, *array);
    }
    std::optional<ParameterArrays> arrays = lay_out();
    if (!arrays) arrays = pack_all();

    const unsigned forms = validate(*arrays);
    result.per_element = &variant_;
    result.kind = variant_.forms[(forms & SECOND_FORM) != 0 ? 1 : 0];
    if (forms == BOTH_FORMS) result.mix = measure_mix(*arrays);
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) {
      if (!columns_[k].taken) continue;
      if (!request_.device.is_host() && !columns_[k].view.on_device)
        columns_[k].owner = upload(request_.device, columns_[k].view);
      arrays->arrays[k].data = columns_[k].view.data;
      if (columns_[k].owner) result.memory.push_back(columns_[k].owner);
    }
    copy_bytes(result.sampler, &*arrays, sizeof(*arrays));
  }

 private:
  struct Column {
    bool taken = false;
    ArrayView view;
    std::vector<int64_t> strides;  // of a copy
    std::shared_ptr<const void> owner;
    bool less_one = false;  // it is still to be taken from each entry
  };

  bool has_two_forms() const { return variant_.forms[0] != variant_.forms[1]; }

  Conversion conversion(unsigned k) const {
    return {variant_, k, request_.excludes_last && k + 1 == variant_.metadata->parameter_count()};
  }

  void take(unsigned k, const ArrayView& array) {
    check_broadcast(array, request_.shape);
    const Conversion convert = conversion(k);
    Column& column = columns_[k];
    column = {true, array, {}, nullptr};
    if (array.on_device) {
      check_on_device(request_.device, convert, array);
      // The host must see entries that decide how far the generator moves, or that it has to change.
      if (!has_two_forms() && !convert.less_one) {
        check_type_on_device(convert, array);
        return;
      }
      column.owner = download(request_.device, convert, column.view);
    }
    const bool has_gaps = column.view.memory().bytes > column.view.distinct_size() * size_of(convert.type());
    // A copy of upper bounds would take as long as the fill, so the sampler subtracts where it can.
    const bool as_it_is =
        column.view.type == convert.type() &&
        !(request_.device.is_host() ? overlap(column.view.memory(), output_of(request_)) : has_gaps);
    column.less_one =
        convert.less_one && as_it_is && !has_gaps && can_lose_one(column.view.memory(), convert.type());
    if (!as_it_is || convert.less_one != column.less_one) pack(convert, column, false);
  }

  void check_type_on_device(const Conversion& convert, const ArrayView& array) const {
    // A negative count of trials reads as one that is too large, unless the output holds every count.
    const bool reads_as =
        convert.type() == Type::u64 && array.type == Type::i64 && request_.type != Type::u64;
    if (array.type != convert.type() && !reads_as)
      throw TypeMismatch("tandem: this array of parameters on a device must hold " +
                         std::string(name_of(convert.type())));
    if (request_.type == Type::boolean)
      throw TypeMismatch(
          "tandem: with parameters on a device, out must hold uint8, so that a bad one can show as 255");
  }

  static void pack(const Conversion& convert, Column& column, bool expand) {
    std::vector<int64_t> strides;
    column.owner = convert(column.view, expand, strides);
    column.strides = std::move(strides);
    column.view = {column.owner.get(), convert.type(), column.view.shape, column.strides};
  }

  // The stride of an array along an axis of the request, counted from the last.
  static int64_t stride_of(const Column& column, size_t from_last) {
    return column.taken ? column.view.broadcast_stride(from_last) : 0;
  }

  // Empty if too many axes remain after joining those that continue one another.
  std::optional<ParameterArrays> lay_out() const {
    ParameterArrays arrays;
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k)
      arrays.arrays[k] = {columns_[k].taken ? columns_[k].view.data : nullptr,
                          columns_[k].less_one ? ~uint64_t{0} : scalars_[k],
                          {}};
    const ArrayView* views[MOST_PARAMETERS];
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) views[k] = columns_[k].taken ? &columns_[k].view : nullptr;
    return add_axes(views, request_.shape, arrays) ? std::optional(arrays) : std::nullopt;
  }

  // Only a whole array has that many axes, so these copies are as long as the output.
  ParameterArrays pack_all() {
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) {
      Column& column = columns_[k];
      if (!column.taken) continue;
      require<std::length_error>(!column.view.on_device,
                                 "tandem: arrays of parameters on a device have at most 8 separate axes");
      std::vector<int64_t> strides(request_.shape.size());
      for (size_t i = 0; i < strides.size(); ++i) strides[strides.size() - 1 - i] = stride_of(column, i);
      column.view = {column.view.data, column.view.type, request_.shape, strides};
      pack({variant_, k}, column, true);
    }
    return *lay_out();  // NOLINT(bugprone-unchecked-optional-access): one axis remains
  }

  // Returns a bit for each form that the entries need.
  unsigned validate(const ParameterArrays& arrays) const {
    if (std::ranges::any_of(columns_,
                            [](const Column& column) { return column.taken && column.view.on_device; })) {
      for (unsigned k = 0; k < variant_.metadata->parameter_count(); ++k) validate_alone(arrays, k);
      return 1;
    }
    const bool whole = request_.size() == arrays.count;
    if (!has_two_forms() || whole) {
      const Region region = whole ? Region::whole(arrays.count) : request_.slice->region();
      const unsigned forms = validate_entries(*variant_.rules, arrays, region, request_.device.poll());
      if (forms != BOTH_FORMS || (request_.device.is_host() && request_.rows == nullptr)) return forms;
    } else {
      const ParameterArrays distinct = arrays.distinct();
      check_combinations(distinct, request_.size());
      const unsigned forms =
          validate_entries(*variant_.rules, distinct, Region::whole(distinct.count), request_.device.poll());
      if (forms != BOTH_FORMS) return forms;
    }
    refuse_mixed_forms(*variant_.metadata);
  }

  // Without the entries that are on a device, only a parameter's own constraint can be checked.
  void validate_alone(const ParameterArrays& arrays, unsigned k) const {
    if ((columns_[k].taken && columns_[k].view.on_device) || !is_float(variant_.parameter_types[k])) return;
    ParameterArrays own = arrays;
    for (unsigned other = 0; other < MOST_PARAMETERS; ++other) {
      if (other != k) own.arrays[other] = {};
    }
    own = own.distinct();
    const Constraint constraint = variant_.metadata->parameters[k].constraint;
    for (uint64_t i = 0; i < own.count; ++i) {
      const bool valid = variant_.parameter_types[k] == Type::f32
                             ? meets_at_run_time(constraint, own.entry<float>(k, own.locate(i)))
                             : meets_at_run_time(constraint, own.entry<double>(k, own.locate(i)));
      if (!valid) detail::throw_invalid(*variant_.metadata, k, nullptr);
    }
  }

  AnyDistribution::Mix measure_mix(const ParameterArrays& arrays) const {
    const auto width_at = [&](uint64_t i) {
      if (request_.device.poll() != nullptr && i % 16384 == 16383) (*request_.device.poll())();
      return variant_.forms[variant_.rules->scan(arrays, i, 1).forms == SECOND_FORM ? 1 : 0]->layout.width;
    };
    AnyDistribution::Mix mix{0, 0};
    while (width_at(mix.lead) == variant_.forms[0]->layout.width) ++mix.lead;
    for (uint64_t i = mix.lead; i < arrays.count; ++i) {
      const unsigned width = width_at(i);
      mix.rest = align(mix.rest, width) + width;
    }
    return mix;
  }

  const Request& request_;
  const Variant& variant_;
  const Scalars& scalars_;
  Column columns_[MOST_PARAMETERS];
};

// The weights come one by one, or as one array.
std::vector<double> table_parameters(const Variant& variant, std::span<const Argument> arguments) {
  const bool takes_list = variant.metadata->parameters[0].type == ParameterType::weights;
  std::vector<double> values;
  for (const Argument& argument : arguments) {
    if (const auto* array = std::get_if<ArrayView>(&argument)) {
      if (!takes_list || arguments.size() != 1)
        Conversion{variant, 0}.throw_invalid("cannot vary by element");
      return weights_of(variant, *array);
    }
    values.push_back(std::get<Number>(argument).real<double>());
  }
  return values;
}

}  // namespace

std::shared_ptr<const void> upload(Device& device, ArrayView& array) {
  std::shared_ptr<const void> copy = device.upload(array.memory().first, array.memory().bytes);
  move_memory(array, copy.get(), true);
  return copy;
}

std::shared_ptr<const void> download(Device& device, const Conversion& convert, ArrayView& array) {
  check_on_device(device, convert, array);
  device.check();
  const ByteRange memory = array.memory();
  const std::shared_ptr copy =
      std::make_unique_for_overwrite<uint64_t[]>(divide_up<uint64_t>(memory.bytes, 8));
  device.copy(copy.get(), memory.first, memory.bytes);
  move_memory(array, copy.get(), false);
  return copy;
}

AnyDistribution prepare(const Request& request) {
  const Variant& variant = variant_of(request.distribution, request.type);
  const Metadata& metadata = *variant.metadata;
  const size_t given = request.parameters.size();
  const unsigned count = metadata.parameter_count();
  check_parameter_count(metadata, given);

  AnyDistribution result;
  result.type = request.type;
  if (variant.build != nullptr) {
    variant.build(request.device, table_parameters(variant, request.parameters), result);
    return result;
  }
  Scalars scalars{};
  bool has_arrays = false;
  for (unsigned k = 0; k < count; ++k) {
    const Conversion convert{variant, k, request.excludes_last && k + 1 == count};
    if (k >= given) {
      scalars[k] = convert(metadata.parameters[k].usual);
    } else if (const auto* number = std::get_if<Number>(&request.parameters[k])) {
      scalars[k] = convert(*number);
    } else {
      has_arrays = true;
    }
  }
  if (has_arrays) {
    ArrayPreparer(request, variant, scalars).prepare(result);
  } else {
    variant.prepare(scalars, result);
  }
  return result;
}

}  // namespace tandem::runtime
