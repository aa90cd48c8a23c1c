// What a generator shares with its parts and its `BitGenerator`.
//
// The GIL guards our own draws. Code that takes raw words holds the bit generator's lock instead, and may run
// without the GIL. So once that lock exists, a draw waits until it is free, and then moves the generator
// before it lets go of the GIL. Another thread needs the GIL to come out of `acquire`, so the draw need not
// keep the lock, and threads still fill side by side.
#pragma once

#include <thread>

#include "bit_source.hpp"

namespace tandem::python {

class GeneratorState {
 public:
  explicit GeneratorState(const AnyGenerator& rng) : rng_(rng) {}

  // It may wait without the GIL. The result is the caller's until Python code runs, or the GIL is let go.
  AnyGenerator& current() {
    if (acquire_.is_valid()) wait_for_raw_words();
    return rng_;
  }

  // The same, for a draw that keeps the GIL.
  AnyGenerator& begin_turn() {
    AnyGenerator& rng = current();
    ++turns_;
    return rng;
  }

  // The generator without a wait, for its key alone: the position may be out of date.
  const AnyGenerator& keyed() const { return rng_; }

  void assign(const AnyGenerator& rng);

  // For a `BitGenerator`.
  bitgen_t raw_words();

  // The same words, without the cost of their buffer until then. None may be taken before `raw_words` is
  // called.
  bitgen_t* later_raw_words() { return &later_; }

  // From now on, whoever holds `lock` may take raw words. Only the first call counts.
  void share(nb::handle lock);

  // Calls `work(rng, unlock)` as one draw, which `undo` can take back.
  template <class Work>
  void draw(const Work& work) {
    Turn turn(*this);  // NOLINT(misc-const-correctness): `unlock` changes it
    work(rng_, Turn::unlock);
    last_ = {turns_ == turn.number ? std::this_thread::get_id() : std::thread::id(), turn.start,
             position_of(rng_)};
  }

  // For a call that fails after this thread's last draw. It moves the generator back, unless it has moved
  // since.
  void undo();

  uint64_t spawned = 0;

  // These two are Python's to read and write; see tandem_random/_state.py.
  nb::object seed = nb::none();
  nb::object sequence = nb::none();

 private:
  // A draw that is under way on this thread.
  struct Turn {
    explicit Turn(GeneratorState& of)
        : state(of),
          start(position_of(of.begin_turn())),
          number(of.turns_),
          outer(std::exchange(innermost, this)) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { innermost = outer; }

    // An `Unlock`, after which the generator is the draw's again if it still has to move.
    static void unlock(const std::function<void()>& work);

    static inline thread_local Turn* innermost = nullptr;

    GeneratorState& state;
    uint64_t start;
    uint64_t number;
    Turn* outer;  // a signal handler may draw during a fill
    bool has_moved = false;
  };

  // It names no thread if another draw began while it ran.
  struct LastDraw {
    std::thread::id thread;
    uint64_t start = 0, end = 0;
  };

  void wait_for_raw_words();

  AnyGenerator rng_;
  std::unique_ptr<BitSource> words_;
  bitgen_t later_ = BitSource::interface(&words_);
  nb::object acquire_, release_;  // the lock's methods
  LastDraw last_;
  uint64_t turns_ = 0;  // how many draws have begun
};

}  // namespace tandem::python
