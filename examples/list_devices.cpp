// Lists the devices that Capstan can use, and says why it cannot use the others.
#include <capstan/capstan.hpp>

#include <iostream>
#include <vector>

namespace cs = capstan;

namespace {

void print(const cs::Device& device) {
  const cs::DeviceProperties& properties = device.properties();
  const cs::DeviceCapabilities& capabilities = device.capabilities();
  std::cout << "  " << *device.selector() << "  " << properties.name << '\n'
            << "    driver: " << properties.platform << ' ' << properties.driver_version << '\n'
            << "    type:   " << to_string(properties.type) << ", " << properties.compute_units
            << " compute units\n"
            << "    memory: " << to_string(capabilities.memory_model) << ", "
            << (properties.global_memory_bytes >> 20U) << " MiB\n"
            << "    SPIR-V: " << (capabilities.spirv ? "yes" : "no") << '\n';
  for (const cs::Quirk& quirk : device.quirks()) {
    std::cout << "    quirk:  " << quirk.name << ": " << quirk.reason << '\n';
  }
}

void print(const cs::UnusableDevice& device) {
  std::cout << "  " << (device.selector.empty() ? to_string(device.backend) : device.selector) << "  "
            << device.name << "\n    " << device.reason << '\n';
}

template <class T>
void print_all(const char* heading, const std::vector<T>& devices) {
  if (!devices.empty()) std::cout << heading << '\n';
  for (const T& device : devices) print(device);
}

}  // namespace

int main() try {
  const std::vector<cs::Device> devices = cs::Device::all();
  print_all("Devices (choose one with CAPSTAN_DEVICE):", devices);
  print_all("Not usable:", cs::Device::unusable());
  if (devices.empty()) {
    std::cerr << "There is no usable device. Install your GPU's OpenCL driver, or PoCL to run on the CPU\n"
                 "(on Debian: apt-get install pocl-opencl-icd).\n";
    return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "list_devices: " << error.what() << '\n';
  return 1;
}
