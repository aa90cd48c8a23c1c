// Langevin dynamics in a double well, over MPI, with checkpoints. The particles' bytes do not depend on the
// number of ranks, on the back end, or on where the run was stopped and started again.
//
//   mpirun -n 4 langevin FILE STEPS
//
// FILE holds the step, the generator and the particles. If it exists, the run goes on from it.
#include <mpi.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <tandem/state_io.hpp>

#include "portable.hpp"

namespace {

constexpr int PARTICLES = 10007;
constexpr uint64_t STEPS_PER_CHECKPOINT = 50;

struct Particle {
  double x, v;
};

struct Move {
  Particle* particles;
  tandem::Walks<tandem::Tandem8x32> walks;
  uint64_t step, first_id;

  TANDEM_FN void operator()(size_t i) const {
    namespace exact = tandem::exact;
    auto mine = walks(step, first_id + i);
    Particle& p = particles[i];
    const double force = exact::mul(p.x, exact::fma(-p.x, p.x, 1));
    p.v = exact::fma(mine.normal(), 0.1, exact::fma(force, 0.01, exact::mul(p.v, 0.99)));
    p.x = exact::fma(p.v, 0.01, p.x);
  }
};

struct Checkpoint {
  uint64_t step = 0;
  tandem::Rng rng{2027};
  std::vector<Particle> particles = std::vector<Particle>(PARTICLES);

  void load(const std::string& path) {
    std::ifstream in(path, std::ios::binary);
    (in >> step >> rng)
        .ignore()
        .read(reinterpret_cast<char*>(particles.data()), PARTICLES * sizeof(Particle));
    if (!in) throw std::runtime_error(path + " is not a checkpoint");
  }

  void save(const std::string& path) const {
    std::ofstream out(path + ".part", std::ios::binary);
    (out << step << ' ' << rng << '\n')
        .write(reinterpret_cast<const char*>(particles.data()), PARTICLES * sizeof(Particle));
    if (!out.flush()) throw std::runtime_error("cannot write " + path);
    std::filesystem::rename(path + ".part", path);
  }
};

void simulate(const std::string& path, uint64_t steps) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<int> starts(ranks);  // in doubles
  std::vector<int> counts(ranks);
  for (int r = 0; r < ranks; ++r) {
    starts[r] = 2 * (PARTICLES * r / ranks);
    counts[r] = (2 * (PARTICLES * (r + 1) / ranks)) - starts[r];
  }
  const uint64_t first = starts[rank] / 2;
  const uint64_t count = counts[rank] / 2;

  Checkpoint state;
  const auto mine = shared_array<Particle>(count);
  if (std::filesystem::exists(path)) {
    state.load(path);
    std::copy_n(state.particles.data() + first, count, mine.get());
  } else {
    const tandem::Slice share(uint64_t{2} * PARTICLES, 2 * first, 2 * count);
    tandem::fill_slice(where(), reinterpret_cast<double*>(mine.get()), share, state.rng,
                       tandem::Normal<double>(0, 0.5));
  }
  MPI_Barrier(MPI_COMM_WORLD);  // all have read the file before it changes

  while (state.step < steps) {
    parallel_for(count, Move{mine.get(), state.rng.walks(), state.step++, first});
    if (state.step % STEPS_PER_CHECKPOINT != 0 && state.step != steps) continue;
    finish();
    MPI_Gatherv(mine.get(), counts[rank], MPI_DOUBLE, state.particles.data(), counts.data(), starts.data(),
                MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) state.save(path);
  }
  finish();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    if (argc != 3) throw std::invalid_argument("usage: langevin FILE STEPS");
    simulate(argv[1], std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
