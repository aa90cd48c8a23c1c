#include "whole_order.hpp"

namespace tandem::detail::cpu {

std::vector<uint16_t> whole_order(const Feistel& network) {
  const WholeOrder::Entries entries = WholeOrder::of_this_thread().compute(network);
  std::vector<uint16_t> all(entries.cells, entries.cells + network.n);
  // Only cells from `n` on lead elsewhere, and there are fewer of those than a row has.
  const uint64_t cells = uint64_t{network.rows} * (network.last_column() + 1);
  if (cells == network.n) return all;
  for (size_t place = 0; place < all.size(); ++place) {
    if (TANDEM_RARELY(all[place] >= network.n)) all[place] = static_cast<uint16_t>(entries[place]);
  }
  return all;
}

}  // namespace tandem::detail::cpu
