#include "tandem/cpu.hpp"

#include "dynamic/device_on.hpp"

namespace tandem::dynamic {
namespace {

struct CpuDevice : InHostMemory<Cpu> {
  using InHostMemory::InHostMemory;
  std::string name() const override { return std::string("cpu_") + tandem::name_of(where().instructions); }
};

}  // namespace

std::shared_ptr<Device> cpu_device(unsigned threads, InstructionSet instructions) {
  return std::make_shared<CpuDevice>(Cpu{threads, instructions});
}

Devices cpu_devices() {
  Devices devices;
  for (const auto each :
       {InstructionSet::baseline, InstructionSet::neon, InstructionSet::avx2, InstructionSet::avx512}) {
    if (is_supported(each)) devices.push_back(cpu_device(0, each));
  }
  return devices;
}

}  // namespace tandem::dynamic
