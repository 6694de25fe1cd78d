#include "kernelfarm/cli/cli.hpp"
#include "kernelfarm/platform/startup.hpp"

int main(int argc, char** argv) {
  return kernelfarm::cli::run(kernelfarm::platform::start_up(argc, argv));
}
