#include "runtime/cuda/compiler.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/cuda/disk_cache.hpp"
#include "runtime/cuda/embedded_headers.hpp"
#include "runtime/cuda/shared_library.hpp"

namespace tandem::runtime::cuda {
namespace {

using Program = void*;

struct Nvrtc {
  void* library;

  Import<int(int*, int*)> version{library, "nvrtcVersion"};
  Import<int(int*)> architecture_count{library, "nvrtcGetNumSupportedArchs"};
  Import<int(int*)> architectures{library, "nvrtcGetSupportedArchs"};
  Import<int(Program*, const char*, const char*, int, const char* const*, const char* const*)> create{
      library, "nvrtcCreateProgram"};
  Import<int(Program*)> destroy{library, "nvrtcDestroyProgram"};
  Import<int(Program, const char*)> add_name{library, "nvrtcAddNameExpression"};
  Import<int(Program, const char*, const char**)> lowered_name{library, "nvrtcGetLoweredName"};
  Import<int(Program, int, const char* const*)> compile{library, "nvrtcCompileProgram"};

  struct Output {
    Import<int(Program, size_t*)> size;
    Import<int(Program, char*)> text;

    std::string of(Program program) const {
      size_t bytes = 0;
      size(program, &bytes);
      std::string result(bytes, '\0');
      text(program, result.data());
      return result;
    }
  };

  Output log{{library, "nvrtcGetProgramLogSize"}, {library, "nvrtcGetProgramLog"}};
  Output cubin{{library, "nvrtcGetCUBINSize"}, {library, "nvrtcGetCUBIN"}};
  Output ptx{{library, "nvrtcGetPTXSize"}, {library, "nvrtcGetPTX"}};
};

// The loader's own search finds a copy that PyTorch has loaded, and NVIDIA's wheels beside the Python module.
// A driver runs only code from its own major version of CUDA, or an earlier one.
void* open_nvrtc(int driver_version) {
  const char* home = std::getenv("CUDA_HOME");
  const std::string toolkit = std::string(home != nullptr ? home : "/usr/local/cuda") + "/lib64/";
  for (int major = driver_version / 1000; major >= 12; --major) {
    for (const std::string& directory : {std::string(), toolkit}) {
      if (void* library = dlopen((directory + "libnvrtc.so." + std::to_string(major)).c_str(), RTLD_LAZY))
        return library;
    }
  }
  throw Unavailable("tandem: CUDA fills need NVRTC (libnvrtc.so." + std::to_string(driver_version / 1000) +
                    "); install it with pip install 'tandem-random[cuda]', or install the CUDA toolkit");
}

// Machine code for a card that NVRTC knows. For a newer one it is PTX, which the driver compiles.
std::string target_option(const Nvrtc& nvrtc, int capability) {
  int count = 0;
  nvrtc.architecture_count(&count);
  std::vector<int> known(static_cast<size_t>(count));
  nvrtc.architectures(known.data());
  std::erase_if(known, [&](int each) { return each > capability; });
  if (known.empty())
    throw Unavailable(
        "tandem: this card is older than the installed NVRTC supports; install that of CUDA 12");
  const int best = std::ranges::max(known);
  return (best == capability ? "-arch=sm_" : "-arch=compute_") + std::to_string(best);
}

// The host's `uint64_t` is an `unsigned long`, and NVRTC's an `unsigned long long`.
std::string name_in_source(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled.get();
  for (size_t at = 0; (at = name.find("long", at)) != std::string::npos; at += 4) {
    const auto is_letter = [&](size_t i) {
      return i < name.size() && (std::isalnum(name[i]) != 0 || name[i] == '_');
    };
    if (!is_letter(at - 1) && !is_letter(at + 4)) name.insert(std::exchange(at, at + 5), "long ");
  }
  // The library's defaults are spelled out, and under NVRTC its `std` is our own.
  constexpr std::string_view sequence = "std::integer_sequence<unsigned long long, ";
  for (size_t at = 0; (at = name.find(sequence)) != std::string::npos;)
    name.replace(at, sequence.size(), "tandem::std::index_sequence<");
  return name;
}

Binary compile(const Nvrtc& nvrtc, const std::string& source, const std::string& expression,
               const std::vector<const char*>& options, bool as_ptx) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  Program program = nullptr;
  if (nvrtc.create(&program, source.c_str(), "tandem.cu", static_cast<int>(names.size()), texts.data(),
                   names.data()) != 0)
    throw std::bad_alloc();
  const std::shared_ptr<void> owner(program, [&](Program done) { nvrtc.destroy(&done); });
  nvrtc.add_name(program, expression.c_str());
  const char* symbol = nullptr;
  if (nvrtc.compile(program, static_cast<int>(options.size()), options.data()) != 0 ||
      nvrtc.lowered_name(program, expression.c_str(), &symbol) != 0)
    throw std::runtime_error("tandem: NVRTC could not compile " + expression + ":\n" + nvrtc.log.of(program));
  return {symbol, (as_ptx ? nvrtc.ptx : nvrtc.cubin).of(program)};
}

}  // namespace

KernelName fill_kernel_name(const SamplerKind& kind, const SinkKind* sink, FillFlavour flavour,
                            size_t bytes) {
  constexpr const char* kernels[] = {"FillKernel", "TileKernel", "WalkKernel"};
  const std::string sampler = name_in_source(kind.type);
  const std::string plan = std::string(flavour.has_rows ? "RowsPlan" : "Plan") +
                           "<tandem::" + (flavour.is_philox ? "Philox4x32, " : "Tandem8x32, ") + sampler +
                           ">";
  return {flavour.shape == FillFlavour::walks ? "cuda_each" : "cuda_fill",
          std::string("tandem::detail::gpu::") + kernels[flavour.shape] + "<tandem::detail::" + plan + ", " +
              (sink != nullptr ? name_in_source(sink->type)
                               : "tandem::detail::Store<" + sampler + "::value_type>") +
              ">",
          bytes};
}

KernelName item_kernel_name(const std::type_info& function, size_t bytes) {
  return {"cuda_each", name_in_source(function), bytes};
}

KernelName group_kernel_name(const std::type_info& kernel, size_t bytes) {
  return {"cuda_fill", name_in_source(kernel), bytes};
}

Binary build_kernel(const KernelName& name, int capability, int driver_version) {
  static const Nvrtc nvrtc{open_nvrtc(driver_version)};
  const std::string source =
      "#include \"runtime/cuda/kernel_headers.hpp\"\nusing Argument = " + name.argument +
      ";\nstatic_assert(sizeof(Argument) == " + std::to_string(name.bytes) + ");\n";
  const std::string expression = "tandem::detail::" + name.entry + "<Argument>";
  const std::string target = target_option(nvrtc, capability);
  const std::vector<const char*> options = {"-std=c++20", "-default-device", "-DNDEBUG", target.c_str()};

  int major = 0;
  int minor = 0;
  nvrtc.version(&major, &minor);
  std::string key = source + expression + "\nheaders " + embedded_headers_digest() + "\nNVRTC " +
                    std::to_string(major) + "." + std::to_string(minor) + "\ncard " +
                    std::to_string(capability);
  for (const char* option : options) key.append("\n").append(option);

  const DiskCache cache(DiskCache::usual_directory());
  if (const std::optional<std::string> saved = cache.load(key)) {
    const size_t end = saved->find('\n');
    return {saved->substr(0, end), saved->substr(end + 1)};
  }
  Binary binary = compile(nvrtc, source, expression, options, target.contains("compute"));
  cache.save(key, binary.symbol + '\n' + binary.image);
  return binary;
}

}  // namespace tandem::runtime::cuda
