/* Tandem for C, from C99 on, and for every language that binds through C. Link `tandem::c`.
 *
 *   tandem_rng rng = tandem_seed(2027, 0);
 *   if (tandem_fill_normal_f64(NULL, out, n, &rng, 1.5, 3.0) != 0) puts(tandem_error());
 *
 * The values are those of the C++ library. A function that returns `int` gives 0 if it succeeds. Otherwise it
 * has changed nothing, and `tandem_error()` has the cause. One generator is not for two threads at once. */
#ifndef TANDEM_C_API_H
#define TANDEM_C_API_H

/* NOLINTBEGIN(modernize-*): this is C99 */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* This thread's last message. It lasts until the thread's next refusal. */
const char* tandem_error(void);

/* For a binding that checks more: makes this the last message, and returns nonzero. */
int tandem_refuse(const char* message);

/* Generators */

enum { TANDEM_ENGINE_TANDEM8X32 = 1, TANDEM_ENGINE_PHILOX4X32 = 2 };

/* The whole state. It may be copied, and its members may be set: every use checks them. */
typedef struct tandem_rng {
  uint32_t key[4];
  uint64_t position;     /* in bits */
  uint32_t chunk_length; /* K, a power of two up to 65536; 0 for Philox */
  uint32_t engine;
} tandem_rng;

/* `Rng(seed_low, seed_high)` and `Philox(seed, subsequence)`. */
tandem_rng tandem_seed(uint64_t seed_low, uint64_t seed_high);
tandem_rng tandem_seed_philox(uint64_t seed, uint64_t subsequence);

/* `position` is below 2^63. */
int tandem_set_position(tandem_rng* rng, uint64_t position);

/* Children, by index and by purpose. A parent that is not valid gives a child that every use refuses. */
tandem_rng tandem_split(const tandem_rng* rng, uint64_t index);
tandem_rng tandem_sub(const tandem_rng* rng, uint64_t purpose);

/* The child for a purpose that is `length` bytes of text, in UTF-8. */
tandem_rng tandem_sub_text(const tandem_rng* rng, const char* text, size_t length);

/* Writes `n` children that depend on the position, and moves `rng` on. */
int tandem_fork(tandem_rng* rng, tandem_rng* children, uint64_t n);

/* The saved line that C++ and Python read too. With its closing zero it takes at most `TANDEM_LINE_BYTES`. */
enum { TANDEM_LINE_BYTES = 128 };
int tandem_save(const tandem_rng* rng, char* line, size_t capacity);
int tandem_restore(tandem_rng* rng, const char* line);

/* The light generator of one work item at one step: `rng.walks()(step, id)`. It may be copied. */
typedef struct tandem_walk {
  uint64_t opaque[16];
} tandem_walk;

tandem_walk tandem_walk_at(const tandem_rng* rng, uint64_t step, uint64_t id);

/* Where a fill runs */

enum { TANDEM_ON_CPU = 0, TANDEM_ON_CUDA = 1 };

/* A null pointer to this stands for `tandem_cpu(0)`. */
typedef struct tandem_where {
  uint32_t device;
  uint32_t threads; /* at most; 0 is one for each core that the process may use */
  void* stream;     /* a `cudaStream_t`; a fill is ordered on it, and does not wait */
} tandem_where;

tandem_where tandem_cpu(uint32_t threads);
tandem_where tandem_cuda(void* stream);

/* Slices */

enum { TANDEM_MOST_AXES = 8 };

/* A block of an array that is filled in C order. Along axis `i` it has `count[i]` indices from `start[i]`,
 * `step[i]` apart. `strides` are the output's, in elements. If all of `step` is 0 the steps are 1, and if all
 * of `strides` is 0 the output has no gaps. */
typedef struct tandem_slice {
  uint64_t rank;
  uint64_t shape[TANDEM_MOST_AXES], start[TANDEM_MOST_AXES], count[TANDEM_MOST_AXES];
  int64_t step[TANDEM_MOST_AXES], strides[TANDEM_MOST_AXES];
} tandem_slice;

/* A stream for each row */

enum { TANDEM_INDEX_U32 = 1, TANDEM_INDEX_I32 = 2, TANDEM_INDEX_U64 = 3, TANDEM_INDEX_I64 = 4 };

/* The members after `columns` may be left 0. */
typedef struct tandem_rows {
  const void* indices; /* one for each row, where the fill runs; the CPU refuses a negative one */
  uint32_t index_type;
  uint64_t rows, columns;
  int64_t row_stride, column_stride; /* of the output, in elements; if both are 0 it is row-major */
  uint64_t* position; /* if set, the rows start at this bit, and a fill moves it, so that the next goes on */
} tandem_rows;

/* Distributions by name. <tandem/c_distributions.h> has a typed function for each, which calls these. */

/* The last three are for a fill of rows. `weights` then has an entry for each row, column or element. */
enum {
  TANDEM_REAL = 0,
  TANDEM_SIGNED = 1,
  TANDEM_UNSIGNED = 2,
  TANDEM_WEIGHTS = 3,
  TANDEM_PER_ROW = 4,
  TANDEM_PER_COLUMN = 5,
  TANDEM_PER_ELEMENT = 6
};

typedef struct tandem_parameter {
  uint32_t kind;
  double real;
  uint64_t integer;      /* in two's complement if signed; for weights, how many */
  const double* weights; /* on the host */
} tandem_parameter;

/* The names are the command line's, such as "normal" and "f32". Parameters that are left out take their
 * defaults. */
typedef struct tandem_distribution {
  const char* name;
  const char* type;
  const tandem_parameter* parameters;
  size_t parameter_count;
} tandem_distribution;

int tandem_fill(const tandem_where* where, void* out, uint64_t n, tandem_rng* rng,
                const tandem_distribution* distribution);

/* `out` points at the slice's first element. `rng` moves past the whole array. */
int tandem_fill_slice(const tandem_where* where, void* out, const tandem_slice* slice, tandem_rng* rng,
                      const tandem_distribution* distribution);

/* Row `r` is a fill from `tandem_split(rng, indices[r])`, or the first draws of
 * `tandem_walk_at(rng, step, indices[r])`. `rng` does not move, so a CUDA graph may capture these. */
int tandem_fill_split(const tandem_where* where, void* out, const tandem_rows* rows, const tandem_rng* rng,
                      const tandem_distribution* distribution);
int tandem_fill_walks(const tandem_where* where, void* out, const tandem_rows* rows, const tandem_rng* rng,
                      uint64_t step, const tandem_distribution* distribution);

/* The walk's next `n` draws, on the host. Values that come in pairs use both of each pair. */
int tandem_draw(tandem_walk* walk, void* out, uint64_t n, const tandem_distribution* distribution);

/* The first `k` places of a permutation of `0 .. n - 1`. */
int tandem_fill_sample(const tandem_where* where, int64_t* out, uint64_t k, uint64_t n, tandem_rng* rng);

/* A token from each row of logits */

/* An array where the call runs. `type` is "f32", "f64", "f16" or "bf16". The strides count entries; if both
 * are 0 it is row-major. */
typedef struct tandem_logits {
  const void* data;
  const char* type;
  uint64_t rows, categories;
  int64_t row_stride, category_stride;
} tandem_logits;

/* Where an array is set, it has an entry for each row, where the call runs, and stands in for the number. */
typedef struct tandem_sampling {
  double temperature;
  int64_t top_k;
  double top_p, min_p;
  const float* temperatures;
  const int32_t* top_ks;
  const float *top_ps, *min_ps;
} tandem_sampling;

/* A temperature of 1, and no filter. A null pointer stands for it too. */
tandem_sampling tandem_plain_sampling(void);

/* The CPU refuses a row with NaN, infinity or no unmasked token, and a bad option. A card gives -1 for it. */
int tandem_categorical(const tandem_where* where, int64_t* tokens, const tandem_logits* logits,
                       tandem_rng* rng, const tandem_sampling* sampling);

/* Row `r` draws from the child `seeds[r]` of `rng`, or unless `positions` is null from that one's child
 * `positions[r]`. Both are where the call runs. `rng` does not move, so a CUDA graph may capture it. */
int tandem_categorical_split(const tandem_where* where, int64_t* tokens, const tandem_logits* logits,
                             const tandem_rng* rng, const uint64_t* seeds, const uint64_t* positions,
                             const tandem_sampling* sampling);

/* Exact sums */

/* A sum with no rounding error. All zeros is the empty one. It may be copied, and sent to another process. */
typedef struct tandem_sum {
  int64_t opaque[72];
} tandem_sum;

/* Adds an array that is where the call runs. `sum` is on the host, so these wait for a card. */
int tandem_sum_add_f32(const tandem_where* where, tandem_sum* sum, const float* array, uint64_t n);
int tandem_sum_add_f64(const tandem_where* where, tandem_sum* sum, const double* array, uint64_t n);
int tandem_sum_merge(tandem_sum* sum, const tandem_sum* other);

/* Rounded once, to nearest. A null pointer gives NaN. */
float tandem_sum_f32(const tandem_sum* sum);
double tandem_sum_f64(const tandem_sum* sum);

#include "tandem/c_distributions.h"

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
