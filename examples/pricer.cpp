// Prices an option by Monte Carlo, over MPI, with checkpoints. The price has the same bits on any number of
// ranks and threads, on every back end, under any compiler flags, and wherever the run was stopped and
// started again.
//
//   mpirun -n 4 pricer FILE PATHS
//
// That takes three things: a walk for each path, `exact::` for the arithmetic, and an exact sum. FILE holds
// the count of paths so far and their sum. If it exists, the run goes on from it.
#include <mpi.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "asian_option.hpp"
#include "portable.hpp"

namespace {

namespace exact = tandem::exact;

constexpr uint64_t PATHS_PER_CHECKPOINT = 1 << 20;

struct Checkpoint {
  uint64_t paths = 0;
  exact::Sum payoffs;

  void load(const std::string& path) {
    if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(this), sizeof(*this)))
      throw std::runtime_error(path + " is not a checkpoint");
  }

  void save(const std::string& path) const {
    if (!std::ofstream(path + ".part", std::ios::binary)
             .write(reinterpret_cast<const char*>(this), sizeof(*this))
             .flush())
      throw std::runtime_error("cannot write " + path);
    std::filesystem::rename(path + ".part", path);
  }
};

template <class Where>
void sum_payoffs(Where&& where, exact::Sum* result, uint64_t paths, const AsianOption& option) {
  if constexpr (HAS_KERNELS) {
    tandem::sum_items(where, result, paths, option);
    finish();
  } else {
    *result = option.sum_in_batches(where, paths);
  }
}

void price(const std::string& path, uint64_t paths) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Checkpoint state;
  if (std::filesystem::exists(path)) state.load(path);
  if (paths == 0 || paths < state.paths)
    throw std::invalid_argument("PATHS must be positive, and at least FILE's");
  MPI_Barrier(MPI_COMM_WORLD);  // all have read the file before it changes

  const auto mine = shared_array<exact::Sum>(1);
  std::vector<exact::Sum> all(ranks);
  while (state.paths < paths) {
    const uint64_t count = std::min(paths - state.paths, PATHS_PER_CHECKPOINT);
    const uint64_t first = count * rank / ranks;
    const AsianOption option = {tandem::Rng(2027).walks(), state.paths + first};
    sum_payoffs(where(), mine.get(), (count * (rank + 1) / ranks) - first, option);
    MPI_Allgather(mine.get(), sizeof(exact::Sum), MPI_BYTE, all.data(), sizeof(exact::Sum), MPI_BYTE,
                  MPI_COMM_WORLD);
    for (const exact::Sum& part : all) state.payoffs += part;
    state.paths += count;
    if (rank == 0) state.save(path);
  }
  const double value = exact::mul(exact::div(state.payoffs.value(), paths), exact::exp(-0.05));
  if (rank == 0) std::cout << value << ' ' << std::hexfloat << value << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    if (argc != 3) throw std::invalid_argument("usage: pricer FILE PATHS");
    price(argv[1], std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
