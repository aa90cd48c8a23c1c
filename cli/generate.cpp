// `tandem generate`.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "commands.hpp"
#include "families.hpp"
#include "formats.hpp"
#include "output.hpp"
#include "runtime/request.hpp"

namespace tandem::cli {
namespace {

using namespace runtime;
using detail::require;

constexpr uint64_t PIECE_BYTES = 1 << 18;

// On a terminal, once a run has taken a second.
class Progress {
 public:
  Progress(bool wanted, std::optional<uint64_t> total)
      : wanted_(wanted && isatty(STDERR_FILENO) != 0), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  ~Progress() {
    if (shown_) std::cerr << "\r\033[K";
  }

  void show(uint64_t done) {
    if (!wanted_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(200);
    shown_ = true;
    std::cerr << '\r' << done << " values";
    if (total_)
      std::cerr << ", " << static_cast<int>(100 * static_cast<double>(done) / static_cast<double>(*total_))
                << '%';
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool wanted_, shown_ = false;
  std::optional<uint64_t> total_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
};

AnyGenerator generator_of(const GenerateOptions& o, uint64_t seed) {
  if (o.engine == "philox") {
    require(!o.chunk_length, "tandem: Philox has no chunk length");
    return Philox::from_key(Philox(seed, o.seed_high).key(), o.position);
  }
  return Rng::from_key(Rng(seed, o.seed_high).key(), o.position, o.chunk_length.value_or(32));
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

// In any letter case, and with hyphens or nothing between its words, as in LogNormal.
DistributionId distribution_typed(const std::string& typed) {
  const auto letters = [](const std::string& name) {
    std::string plain = lower_case(name);
    std::erase_if(plain, [](char c) { return c == '_' || c == '-'; });
    return plain;
  };
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    if (letters(metadata_of(id).name) == letters(typed)) return id;
  }
  return distribution_named(typed);
}

std::string format_of(const GenerateOptions& o, const Output& output) {
  if (!o.format.empty()) return o.format;
  const std::string suffix = lower_case(std::filesystem::path(o.output).extension().string());
  if (suffix == ".npy") return "npy";
  return suffix == ".txt" || suffix == ".csv" || output.is_terminal() ? "text" : "raw";
}

// Writes the next values to a buffer of `PIECE_BYTES`.
using Source = std::function<void(void*, uint64_t)>;

Source family_source(const GenerateOptions& o, DistributionId id, Type type) {
  require(id == distribution_named("standard") && type == Type::u64 && o.parameters.empty(),
          "tandem: --across gives raw 64-bit words, and takes no distribution");
  require(o.words != 0 && (PIECE_BYTES / 8) % o.words == 0,
          "tandem: --words must be a power of two, up to 32768");
  return std::visit(
      [&](const auto& parent) -> Source {
        using G = std::decay_t<decltype(parent)>;
        Family<G> family(parent, o.across, o.words,
                         [&](uint64_t i) { return std::get<G>(generator_of(o, o.seed + i)); });
        return [=](void* out, uint64_t n) mutable { family.fill(static_cast<uint64_t*>(out), n); };
      },
      generator_of(o, o.seed));
}

Source fill_source(const GenerateOptions& o, Device& device, DistributionId id, Type type) {
  const AnyDistribution d = prepare({device, id, type, parse_arguments(o.parameters)});
  AnyGenerator rng = generator_of(o, o.seed);
  AnyGenerator trial = rng;  // an empty slice refuses whatever the whole fill would
  device.fill_slice(nullptr, Slice(o.count.value_or(0), 0, 0), trial, d);
  return [&device, d, rng](void* out, uint64_t n) mutable { device.fill(out, n, rng, d); };
}

}  // namespace

uint64_t parse_count(const std::string& option, const std::string& text) {
  const std::optional<Int128> whole = Number::parse(text).and_then(&Number::whole);
  if (whole && *whole >= 0 && *whole <= UINT64_MAX) return static_cast<uint64_t>(*whole);
  throw std::invalid_argument("tandem: " + option + " must be a whole number from 0 to 2^64 - 1, not '" +
                              text + "'");
}

void generate(const GenerateOptions& o) {
#ifdef TANDEM_WITH_CPU
  const std::shared_ptr<Device> device = cpu_device(1);
#else
  const std::shared_ptr<Device> device = host_device();
#endif
  const DistributionId id = distribution_typed(o.distribution);
  const Type type = o.type.empty() ? usual_type(id) : type_named(lower_case(o.type));
  const Source source = o.across.empty() ? fill_source(o, *device, id, type) : family_source(o, id, type);

  Output output(o.output);
  const std::string format = format_of(o, output);
  require(o.count || (format != "npy" && !output.is_file() && !output.is_terminal()),
          "tandem: only a pipe can do without --count");
  require(format == "text" || !output.is_terminal(), "tandem: a terminal takes only --format text");
  bool open = format != "npy" || output.write(npy_header(type, o.count.value_or(0)));

  const std::shared_ptr<void> buffer = device->allocate(PIECE_BYTES);
  std::string text;
  Progress progress(!output.is_terminal(), o.count);
  for (uint64_t done = 0; open && done != o.count;) {
    const uint64_t n = std::min(PIECE_BYTES / size_of(type), o.count ? *o.count - done : PIECE_BYTES);
    source(buffer.get(), n);
    open = output.write(format == "text"
                            ? as_text(type, buffer.get(), n, text)
                            : std::string_view(static_cast<char*>(buffer.get()), n * size_of(type)));
    done += n;
    progress.show(done);
  }
  output.finish();
}

}  // namespace tandem::cli
