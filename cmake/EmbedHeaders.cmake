# A script that writes embedded_headers.cpp, with the text of each file in HEADERS under the name that includes it.
set(entries "")
foreach(path IN LISTS HEADERS)
  file(RELATIVE_PATH name ${ROOT} ${path})
  string(REGEX REPLACE "^(include|src)/(.*)" "\\2" name ${name})
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE embedded_headers.cpp "#include \"runtime/cuda/embedded_headers.hpp\"
namespace tandem::runtime::cuda {
constexpr Header HEADERS[] = {${entries}};
std::span<const Header> embedded_headers() { return HEADERS; }
const char* embedded_headers_digest() { return \"${digest}\"; }
}
")
