// The back end that follows the definition: each element alone, in a plain loop.
#include "dynamic/device_on.hpp"

namespace tandem {
namespace {

struct OneByOne {};

}  // namespace

template <>
struct detail::Backend<OneByOne> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool short_runs_alone = false;

  static bool reaches(OneByOne /*where*/, const void* /*pointer*/) { return true; }
  static void check(OneByOne /*where*/) {}
  static void nothing(OneByOne /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(OneByOne where, const PlanType& plan, const Region& region, const Sink& sink, NoWait wait) {
    each(where, region.size(), OneElement<PlanType, Sink>{plan, region, sink}, wait);
  }

  template <class Function>
  static void each(OneByOne /*where*/, uint64_t count, const Function& function, NoWait /*wait*/) {
    for (uint64_t i = 0; i < count; ++i) function(i);
  }
};

std::shared_ptr<dynamic::Device> dynamic::host_device() {
  struct Host : InHostMemory<OneByOne> {
    using InHostMemory::InHostMemory;
    std::string name() const override { return "host"; }
  };
  return std::make_shared<Host>(OneByOne{});
}

}  // namespace tandem
