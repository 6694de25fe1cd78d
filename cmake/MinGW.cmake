# The toolchain for building on Debian for Windows: clang, with MinGW's headers and libraries.
# MinGW's own g++ cannot assemble a unit as large as one that uses Beast.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# The GNU archiver takes many seconds over each unity object.
set(CMAKE_AR /usr/bin/llvm-ar-19 CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/bin/llvm-ranlib-19 CACHE FILEPATH "")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

file(GLOB gcc "/usr/lib/gcc/x86_64-w64-mingw32/*-posix")
string(JOIN " " CMAKE_CXX_FLAGS_INIT -femulated-tls -nostdinc++ "-isystem ${gcc}/include/c++"
  "-isystem ${gcc}/include/c++/x86_64-w64-mingw32" "-isystem ${gcc}/include/c++/backward")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld-19 -static -pthread -s -L${gcc}")
set(CMAKE_CXX_FLAGS_RELEASE -O1 CACHE STRING "")
