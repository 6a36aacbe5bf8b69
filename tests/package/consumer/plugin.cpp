#include "facts.cl.hpp"

const capstan::EmbeddedProgram& plugin_kernels() { return app::gpu::facts; }
