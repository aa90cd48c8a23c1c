// What every device does the same way.
#include "runtime/calls.hpp"
#include "tandem/fill/rows.hpp"

namespace tandem::runtime {

using namespace detail;

ByteRange extent_of(void* out, const Slice& slice, Type type) {
  const auto [lowest, count] = slice.extent();
  return {out == nullptr ? out : static_cast<char*>(out) + (lowest * static_cast<int64_t>(size_of(type))),
          count * size_of(type)};
}

std::shared_ptr<void> Device::upload(const void* data, size_t bytes) {
  check();
  std::shared_ptr<void> memory = allocate(bytes);
  copy(memory.get(), data, bytes);
  return memory;
}

Span Device::check_fill(const AnyDistribution& d, uint64_t position, uint64_t n, ByteRange output) {
  Span span = checked_span(d.kind->layout, position, n);
  if (d.mix) {
    const uint64_t after_lead = span_of(d.per_element->forms[0]->layout, position, d.mix->lead).end;
    span = {position, align(after_lead, d.kind->layout.width) + d.mix->rest};
  }
  check();
  check_memory(d, n, output);
  return span;
}

void Device::check_memory(const AnyDistribution& d, uint64_t n, ByteRange output) {
  d.kind->check(d.sampler, n);
  check_pointer(this, output.first, size_of(d.type), output.bytes);
  for (unsigned i = 0; i < d.kind->array_count; ++i) {
    const ByteRange array = d.kind->array(d.sampler, i);
    check_array(this, array);
    check_no_overlap(array, output);
  }
}

void Device::run_fill(const AnyDistribution& d, AnyGenerator& rng, Span span, const Region& region, void* out,
                      int64_t stride) {
  if (d.mix) {
    store_mixed(d, rng, region, out, stride);
  } else if (region.length != 0) {
    store(d, engine_of(rng), span.start, region, out, stride);
  }
  move_to(rng, span.end);
}

void Device::fill(void* out, uint64_t n, AnyGenerator& rng, const AnyDistribution& distribution) {
  const Span span = check_fill(distribution, position_of(rng), n, {out, n * size_of(distribution.type)});
  if (!store_at_once(distribution, rng, span, out, n))
    run_fill(distribution, rng, span, Region::whole(n), out, 1);
}

void Device::fill_slice(void* out, const Slice& slice, AnyGenerator& rng,
                        const AnyDistribution& distribution) {
  const Span span = check_fill(distribution, position_of(rng), slice.whole_size(),
                               extent_of(out, slice, distribution.type));
  run_fill(distribution, rng, span, slice.region(), out, slice.run_stride());
}

void Device::fill_rows(void* out, const Slice& slice, const RowStreams& rows, AnyGenerator& rng,
                       const AnyDistribution& distribution) {
  require(!rows.are_walks || position_of(rng) == 0,
          "tandem: a second draw from these walks would repeat the bits of the first; draw all the values at "
          "once, or take another step");
  const Span span = checked_span(distribution.kind->layout, position_of(rng), rows.columns);
  const ByteRange output = extent_of(out, slice, distribution.type);
  check_memory(distribution, slice.whole_size(), output);
  check_chain(this, rows.chain, output);
  if (slice.size() != 0) {
    store_rows(distribution, rows.are_walks ? engine_of(rng).sub(PURPOSE_WALK) : engine_of(rng), span.start,
               rows, slice.region(), out, slice.run_stride());
  }
  move_to(rng, rows.are_walks ? 1 : span.end);
}

// The region covers a whole array, so its runs follow one another in the stream.
void Device::store_mixed(const AnyDistribution& d, AnyGenerator rng, const Region& region, void* out,
                         int64_t stride) {
  const auto size = static_cast<int64_t>(size_of(d.type));
  const AnyEngine engine = engine_of(rng);
  AnySource source = std::visit([](auto& g) { return AnySource(g); }, rng);
  for (uint64_t number = 0; number < region.runs; ++number) {
    const Run run = region.run(number);
    for (uint64_t i = 0; i < region.length; ++i) {
      const AnyDistribution own = d.element(run.index + i);
      own.draw_unit(source, engine, align(position_of(rng), own.kind->layout.width),
                    static_cast<char*>(out) + ((run.offset + (static_cast<int64_t>(i) * stride)) * size));
      if (poll() != nullptr && (run.index + i) % 16384 == 16383) (*poll())();
    }
  }
}

void Device::consume(const AnyDistribution& /*distribution*/, const AnyEngine& /*engine*/,
                     const RowStreams* /*rows*/, const Slice& /*slice*/, const AnySink& /*sink*/) {
  throw Unavailable("tandem: " + name() + " fills only arrays");
}

void Device::draw_tokens(const detail::categorical::Job& /*job*/, Type /*logits*/) {
  throw Unavailable("tandem: " + name() + " draws no tokens");
}

exact::Sum Device::sum_array(const void* /*array*/, Type /*type*/, uint64_t /*n*/) {
  throw Unavailable("tandem: " + name() + " sums no arrays");
}

void Device::fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) {
  sample_on(this, out, type, k, n, rng);
}

void Device::fill_places(int64_t* out, uint64_t count, const Permutation& order, const Places& places) {
  places_on(this, out, count, order, places);
}

void Device::run(uint64_t* out, const AnyGenerator& rng, const Script& script) {
  run_on(this, out, rng, script);
}

std::shared_ptr<void> InHostMemory::allocate(size_t bytes) {
  // Aligning a small table would take longer than the rest of a short draw.
  if (bytes < 4096) return std::make_shared_for_overwrite<uint64_t[]>(divide_up<size_t>(bytes, 8));
  static constexpr std::align_val_t page{4096};
  return {::operator new(bytes, page), [](void* memory) { ::operator delete(memory, page); }};
}

Devices all_devices() {
  Devices devices = {host_device()};
  const auto add = [&](const Devices& more) { devices.insert(devices.end(), more.begin(), more.end()); };
#ifdef TANDEM_WITH_CPU
  add(cpu_devices());
#endif
#ifdef TANDEM_WITH_SYCL
  add(sycl_devices());
#endif
#ifdef TANDEM_WITH_HIP
  add(hip_devices());
#endif
  add(cuda_devices());
  return devices;
}

}  // namespace tandem::runtime
