#include "kernelfarm/cli/cli.hpp"

int main(int argc, char** argv) {
  return kernelfarm::cli::run({argv + 1, argv + argc});
}
