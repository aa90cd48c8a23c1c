// What `Rng` and `Philox` share: a stream with scalar draws, random access and children.
#pragma once

#include "tandem/generator/draws.hpp"
#include "tandem/generator/walk.hpp"
#include "tandem/stream/element.hpp"
#include "tandem/stream/text.hpp"

namespace tandem::detail {

template <class Self, class EngineType, class Source>
class Generator : public Stream<EngineType, Source>, public Draws<Generator<Self, EngineType, Source>> {
 public:
  using Engine = EngineType;

  TANDEM_FN Generator(const Engine& engine, uint64_t position) : Stream<Engine, Source>(engine, position) {}

  TANDEM_FN Key key() const { return this->engine().key; }

  // Returns false, and changes nothing, from 2^63 on.
  TANDEM_FN bool set_position(uint64_t position) {
    if (position >= START_LIMIT) return false;
    this->move_to(position);
    return true;
  }

  // Element `i` of a fill that starts here. The cost does not depend on `i`.
  template <class D>
  TANDEM_FN typename D::value_type at(uint64_t i, const D& distribution) const {
    return static_cast<typename D::value_type>(with_sampler(distribution, ElementAt{*this, i}));
  }

  TANDEM_FN uint32_t at_urand(uint64_t i) const { return at(i, Standard<uint32_t>{}); }
  TANDEM_FN uint64_t at_urand64(uint64_t i) const { return at(i, Standard<uint64_t>{}); }
  TANDEM_FN float at_frand(uint64_t i) const { return at(i, Standard<float>{}); }
  TANDEM_FN double at_drand(uint64_t i) const { return at(i, Standard<double>{}); }

  // Moves as a fill of `n` elements does, in constant time.
  template <class D>
  TANDEM_FN void skip(uint64_t n, const D& distribution) {
    this->move_to(with_sampler(distribution, EndOf{*this, n}));
  }

  // Children start at position 0. These ignore the parent's position, and leave it alone.
  TANDEM_FN Self split(uint64_t index) const { return child(Engine::split_key(key(), halves(index))); }
  TANDEM_FN Self sub(uint64_t purpose) const { return child(Engine::sub_key(key(), halves(purpose))); }
  TANDEM_FN Self sub(const Text& purpose) const { return sub(text_purpose(purpose)); }

  // The light generators, one for each step and work item. They too ignore the position, and `K`.
  TANDEM_FN Walks<Engine> walks() const {
    return Walks<Engine>(Engine::sub_key(key(), halves(PURPOSE_WALK)));
  }

  // Writes `n <= 2^33` children that depend on the position, and moves to the next block.
  TANDEM_FN void fork(Self* children, uint64_t n) {
    if (require(children != nullptr || n == 0, "tandem: fork's children pointer is null"))
      fork_each(n, PutChild{children});
  }

  friend TANDEM_FN bool operator==(const Self& a, const Self& b) {
    return a.engine() == b.engine() && a.position() == b.position();
  }
  friend TANDEM_FN bool operator!=(const Self& a, const Self& b) { return !(a == b); }

 protected:
  static TANDEM_FN uint64_t checked_start(uint64_t position) {
    require(position < START_LIMIT, "tandem: position must be below 2^63");
    return position;
  }

 private:
  friend class Draws<Generator>;
  friend struct Access;

  struct PutChild {
    Self* children;
    TANDEM_FN void operator()(uint64_t i, const Self& child) const { children[i] = child; }
  };

  template <class Put>
  TANDEM_FN void fork_each(uint64_t n, const Put& put) {
    if (!require(n <= uint64_t{1} << 33, "tandem: fork takes at most 2^33 children")) return;
    const uint64_t block = this->position() / BLOCK_BITS;
    if (!require<std::length_error>(block != ~uint64_t{0} / BLOCK_BITS, "tandem: fork at the stream's end"))
      return;
    const Generator parent = *this;  // `put` may overwrite it
    this->move_to((block + 1) * BLOCK_BITS);
    for (uint64_t i = 0; i < n; ++i) put(i, parent.child(Engine::fork_key(parent.key(), block, i)));
  }

  struct ElementAt {
    const Generator& rng;
    uint64_t i;

    template <class S>
    TANDEM_FN typename S::value_type operator()(const S& sampler) const {
      require<std::length_error>(i + 1 != 0 && fits(layout_of<S>(), rng.position(), i + 1),
                                 "tandem: i is too large: the element would end at 2^64 bits or past it");
      sampler.check(i + 1);
      if constexpr (S::per_element) sampler.validate_on_host(i);
      return element_at(sampler, rng.engine(), align(rng.position(), S::width), i);
    }
  };

  struct EndOf {
    const Generator& rng;
    uint64_t n;

    template <class S>
    TANDEM_FN uint64_t operator()(const S& /*sampler*/) const {
      return checked_span(layout_of<S>(), rng.position(), n).end;
    }
  };

  template <class S>
  TANDEM_FN Unit<S> sample_unit(const S& sampler) {
    return next_unit(sampler, static_cast<Stream<Engine, Source>&>(*this));
  }

  TANDEM_FN Self child(const Key& key) const { return Self(this->engine().with_key(key), 0); }
};

}  // namespace tandem::detail
