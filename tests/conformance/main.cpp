#include "support/run.hpp"

int main(int argc, char** argv) { return capstan::conformance::run(argc, argv); }
