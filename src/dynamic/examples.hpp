// At least one distribution for every sampler, as `parse_distribution` reads them. The property tests and the
// benchmarks run all of these.
#pragma once

namespace tandem::dynamic {

// clang-format off
inline constexpr const char* EXAMPLES[] = {
    "standard bool", "standard u8", "standard u16", "standard u32", "standard u64",
    "standard f16", "standard bf16", "standard f32", "standard f64",
    "below u32 6", "below u32 1000", "below u32 1000000", "below u32 100000000", "below u32 1000000000",
    "below u32 3000000000", "below u64 1000", "below u64 10000000000000000000",
    "uniform_int u8 0 99", "uniform_int i16 -300 300", "uniform_int i32 -7 2999999", "uniform_int u32 5 3000000000",
    "standard_normal f32", "standard_normal f64", "standard_exponential f32", "standard_exponential f64",
    "choice u32 1 2 0 4.5 3",
    "uniform f16 -1 2", "uniform bf16 -1 2", "uniform f32 -1 2", "uniform f64 -1 2",
    "normal f16 1.5 3", "normal bf16 0 0.02", "normal f32 1.5 3", "normal f64 1.5 3",
    "exponential f32 3", "exponential f64 3",
    "open_uniform f32", "open_uniform f64", "gumbel f32 1 2", "gumbel f64 1 2", "bernoulli bool 0.3",
    "log_normal f32 0 1", "log_normal f64 0 1",
    "truncated_normal f16 0 1 -2 2", "truncated_normal f16 0 1 0.1 0.7",
    "truncated_normal bf16 0 0.02 -0.04 0.04", "truncated_normal bf16 0 1 -9 -1",
    "truncated_normal f32 0 1 -2 2", "truncated_normal f32 0 1 -1 1", "truncated_normal f32 1 2 7 inf",
    "truncated_normal f64 0 1 -2 2", "truncated_normal f64 0 1 -1 1", "truncated_normal f64 1 2 -inf -5",
    "gamma f32 0.3 2", "gamma f32 2.5 1", "gamma f32 100 1", "gamma f64 0.3 2", "gamma f64 2.5 1", "gamma f64 100 1",
    "log_gamma f32 0.001 1", "log_gamma f64 0.001 1",
    "beta f32 2 3", "beta f32 0.5 0.5", "beta f64 2 3", "beta f64 0.5 0.5",
    "poisson u32 1", "poisson u32 10", "poisson u32 100", "poisson i64 10000", "poisson_table u32 10", "poisson_table u32 100",
    "binomial u32 20 0.3", "binomial u32 100 0.3", "binomial i64 100000 0.9"};
// clang-format on

}  // namespace tandem::dynamic
