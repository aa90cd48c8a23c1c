"""Print include/tandem/distribution/ziggurat_table.hpp from conformance/ziggurat.txt."""

import struct
from pathlib import Path

TEMPLATE = """\
// The tables of the double normals, as bits. tools/ziggurat_table.py writes this file.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {{

inline constexpr uint32_t ZIGGURAT_LAYERS = 1024;
inline constexpr uint64_t ZIGGURAT_EDGE_BITS = 0x{edge};  // R

// A static of a function is the one form of table that the host, CUDA and SYCL all read.
// clang-format off

// W and K - 1, both as doubles.
TANDEM_FN const TableRow* ziggurat_layers() {{
  static constexpr TableRow table[ZIGGURAT_LAYERS] = {{
{layers}
  }};
  return table;
}}

// Y.
TANDEM_FN const uint64_t* ziggurat_heights() {{
  static constexpr uint64_t table[ZIGGURAT_LAYERS + 1] = {{
{heights}
  }};
  return table;
}}

// clang-format on

}}  // namespace tandem::detail"""


def lines(items: list[str], per_line: int) -> str:
    rows = (items[i : i + per_line] for i in range(0, len(items), per_line))
    return "\n".join("    " + ", ".join(row) + "," for row in rows)


def main() -> None:
    title, *rest = (Path(__file__).parents[1] / "conformance/ziggurat.txt").read_text().splitlines()
    rows = [line.split() for line in rest]
    layers = [f"{{0x{w}, 0x{struct.pack('>d', int(k, 16) - 1).hex()}}}" for _, w, k, _ in rows]
    heights = [f"0x{y}" for *_, y in rows] + ["0x3ff0000000000000"]
    print(TEMPLATE.format(edge=title.split()[-1], layers=lines(layers, 3), heights=lines(heights, 5)))


if __name__ == "__main__":
    main()
