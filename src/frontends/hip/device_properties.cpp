// What HIP can ask about a device.
#include "array.hpp"
#include "device.hpp"
#include "entry.hpp"
#include "texture_description.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace capstan::hip {
namespace {

int clamped(std::uint64_t value) noexcept {
  return static_cast<int>(std::min<std::uint64_t>(value, std::numeric_limits<int>::max()));
}

/// Cuts the text to fit, and always ends it.
void write_text(std::span<char> place, std::string_view text) {
  place[text.copy(place.data(), place.size() - 1)] = '\0';
}

std::span<char> text_buffer(char* first, int length) {
  require(first != nullptr && length > 0, hipErrorInvalidValue, "the place for the text is null or empty");
  return {first, static_cast<std::size_t>(length)};
}

hipDeviceArch_t architecture_of(const DeviceCapabilities& able) {
  hipDeviceArch_t arch{};
  arch.hasGlobalInt32Atomics = arch.hasSharedInt32Atomics = 1;
  arch.hasGlobalFloatAtomicExch = arch.hasSharedFloatAtomicExch = arch.hasFloatAtomicAdd = 1;
  arch.hasGlobalInt64Atomics = arch.hasSharedInt64Atomics = able.int64_atomics;
  arch.hasDoubles = able.fp64;
  arch.hasThreadFenceSystem = able.fences.scope == MemoryScope::system;
  arch.hasFunnelShift = arch.hasSyncThreadsExt = arch.has3dGrid = arch.hasSurfaceFuncs = 1;
  arch.hasWarpVote = arch.hasWarpBallot = arch.hasWarpShuffle = 1;
  return arch;
}

void set_texture_limits(hipDeviceProp_t& all) {
  const auto set = [](ImageType type, std::span<int> texture, std::span<int> surface) {
    const hipExtent most = largest_array(type);
    std::size_t axis = 0;
    for (const std::size_t limit : {most.width, most.height, most.depth}) {
      if (limit == 0) continue;
      texture[axis] = surface[axis] = clamped(limit);
      ++axis;
    }
  };
  set(ImageType::image1d, {&all.maxTexture1D, 1}, {&all.maxSurface1D, 1});
  set(ImageType::image2d, all.maxTexture2D, all.maxSurface2D);
  set(ImageType::image3d, all.maxTexture3D, all.maxSurface3D);
  set(ImageType::array1d, all.maxTexture1DLayered, all.maxSurface1DLayered);
  set(ImageType::array2d, all.maxTexture2DLayered, all.maxSurface2DLayered);
  all.maxTexture1DLinear = clamped(largest_linear_texture);
  std::ranges::copy(all.maxTexture2D, all.maxTexture2DLinear);
  all.maxTexture2DLinear[2] = clamped(all.memPitch);
}

hipDeviceProp_t properties_of(const Device& device) {
  const DeviceProperties& facts = device.handle().properties();
  const DeviceCapabilities& able = device.handle().capabilities();
  const LaunchLimits& limits = device.limits();
  hipDeviceProp_t all{};
  write_text(all.name, facts.name);
  if (facts.uuid) std::memcpy(all.uuid.bytes, facts.uuid->data(), sizeof(all.uuid.bytes));
  write_text(all.gcnArchName, "spirv64");
  // The first compute capability with shuffles, half precision and atomics on doubles. The next one promises
  // that a thread can wait for another of its warp.
  all.major = 6;
  all.arch = architecture_of(able);
  all.multiProcessorCount = clamped(facts.compute_units);
  all.clockRate = clamped(std::uint64_t{facts.clock_mhz} * 1000);
  all.warpSize = 32;
  all.maxThreadsPerBlock = all.maxThreadsPerMultiProcessor = clamped(limits.threads);
  std::ranges::transform(limits.block, all.maxThreadsDim, clamped);
  std::ranges::transform(limits.grid, all.maxGridSize, clamped);
  all.maxBlocksPerMultiProcessor = 1;  // As the occupancy calls count.
  all.concurrentKernels = all.deviceOverlap = all.asyncEngineCount = 1;
  all.streamPrioritiesSupported = able.queue_priority;

  all.totalGlobalMem = facts.global_memory_bytes;
  all.sharedMemPerBlock = facts.local_memory_bytes;
  all.sharedMemPerBlockOptin = limits.shared_bytes;
  all.sharedMemPerMultiprocessor = all.maxSharedMemoryPerMultiProcessor = limits.shared_bytes;
  if (const std::optional<ComputeUnitLimits>& unit = facts.compute_unit) {
    all.cooperativeLaunch = 1;
    all.maxThreadsPerMultiProcessor = clamped(unit->work_items);
    all.maxBlocksPerMultiProcessor = clamped(unit->work_groups);
    all.regsPerBlock = all.regsPerMultiprocessor = clamped(unit->registers);
    all.sharedMemPerMultiprocessor = all.maxSharedMemoryPerMultiProcessor = unit->local_memory_bytes;
    all.reservedSharedMemPerBlock = unit->reserved_local_bytes;
  }
  all.totalConstMem = facts.constant_memory_bytes;
  all.memPitch = facts.max_allocation_bytes;
  // Programs round their sizes by these.
  all.textureAlignment = all.texturePitchAlignment = all.surfaceAlignment = default_alignment;
  set_texture_limits(all);
  all.l2CacheSize = clamped(facts.cache_bytes);
  all.memoryClockRate = clamped(std::uint64_t{facts.memory_clock_mhz.value_or(0)} * 1000);
  all.memoryBusWidth = clamped(facts.memory_bus_bits.value_or(0));
  all.ECCEnabled = facts.has_ecc;
  all.integrated = facts.is_integrated;
  all.canMapHostMemory = all.hostRegisterSupported = all.managedMemory = 1;
  all.unifiedAddressing = all.memoryPoolsSupported = 1;
  all.hostNativeAtomicSupported = able.host_concurrency.concurrent_atomics;
  all.concurrentManagedAccess = device.shares_concurrently(MemoryKind::shared);
  all.pageableMemoryAccess = all.canUseHostPointerForRegisteredMem = able.system_memory;

  const PciAddress pci = facts.pci_address.value_or(PciAddress{});
  all.pciDomainID = clamped(pci.domain);
  all.pciBusID = clamped(pci.bus);
  all.pciDeviceID = clamped(pci.device);
  return all;
}

int attribute_of(const Device& device, hipDeviceAttribute_t attribute) {
  const hipDeviceProp_t all = properties_of(device);
  // clang-format off
  switch (attribute) {
    case hipDeviceAttributeEccEnabled: return all.ECCEnabled;
    case hipDeviceAttributeCanMapHostMemory: return all.canMapHostMemory;
    case hipDeviceAttributeCanUseHostPointerForRegisteredMem: return all.canUseHostPointerForRegisteredMem;
    case hipDeviceAttributeClockRate: return all.clockRate;
    case hipDeviceAttributeComputeMode: return all.computeMode;
    case hipDeviceAttributeConcurrentKernels: return all.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return all.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return all.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return all.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return all.directManagedMemAccessFromHost;
    case hipDeviceAttributeHostNativeAtomicSupported: return all.hostNativeAtomicSupported;
    case hipDeviceAttributeIntegrated: return all.integrated;
    case hipDeviceAttributeIsMultiGpuBoard: return all.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return all.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return all.l2CacheSize;
    case hipDeviceAttributeComputeCapabilityMajor: return all.major;
    case hipDeviceAttributeComputeCapabilityMinor: return all.minor;
    case hipDeviceAttributeManagedMemory: return all.managedMemory;
    case hipDeviceAttributeMaxBlockDimX: return all.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return all.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return all.maxThreadsDim[2];
    case hipDeviceAttributeMaxGridDimX: return all.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return all.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return all.maxGridSize[2];
    case hipDeviceAttributeMaxSurface1D: return all.maxSurface1D;
    case hipDeviceAttributeMaxSurface1DLayered: return all.maxSurface1DLayered[0];
    case hipDeviceAttributeMaxSurface2D: return all.maxSurface2D[0];
    case hipDeviceAttributeMaxSurface2DLayered: return all.maxSurface2DLayered[0];
    case hipDeviceAttributeMaxSurface3D: return all.maxSurface3D[0];
    case hipDeviceAttributeMaxTexture1DWidth: return all.maxTexture1D;
    case hipDeviceAttributeMaxTexture1DLayered: return all.maxTexture1DLayered[0];
    case hipDeviceAttributeMaxTexture1DLinear: return all.maxTexture1DLinear;
    case hipDeviceAttributeMaxTexture2DWidth: return all.maxTexture2D[0];
    case hipDeviceAttributeMaxTexture2DHeight: return all.maxTexture2D[1];
    case hipDeviceAttributeMaxTexture2DLayered: return all.maxTexture2DLayered[0];
    case hipDeviceAttributeMaxTexture2DLinear: return all.maxTexture2DLinear[0];
    case hipDeviceAttributeMaxTexture3DWidth: return all.maxTexture3D[0];
    case hipDeviceAttributeMaxTexture3DHeight: return all.maxTexture3D[1];
    case hipDeviceAttributeMaxTexture3DDepth: return all.maxTexture3D[2];
    case hipDeviceAttributeMaxThreadsPerBlock: return all.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return all.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMaxPitch: return clamped(all.memPitch);
    case hipDeviceAttributeMemoryBusWidth: return all.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return all.memoryClockRate;
    case hipDeviceAttributePhysicalMultiProcessorCount:
    case hipDeviceAttributeMultiprocessorCount: return all.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return all.pageableMemoryAccess;
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables: return all.pageableMemoryAccessUsesHostPageTables;
    case hipDeviceAttributePciBusId: return all.pciBusID;
    case hipDeviceAttributePciDeviceId: return all.pciDeviceID;
    case hipDeviceAttributePciDomainId: return all.pciDomainID;
    case hipDeviceAttributeMaxRegistersPerBlock: return all.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return clamped(all.sharedMemPerBlock);
    case hipDeviceAttributeSharedMemPerBlockOptin: return clamped(all.sharedMemPerBlockOptin);
    case hipDeviceAttributeSharedMemPerMultiprocessor:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return clamped(all.maxSharedMemoryPerMultiProcessor);
    case hipDeviceAttributeStreamPrioritiesSupported: return all.streamPrioritiesSupported;
    case hipDeviceAttributeTextureAlignment: return clamped(all.textureAlignment);
    case hipDeviceAttributeTexturePitchAlignment: return clamped(all.texturePitchAlignment);
    case hipDeviceAttributeTotalConstantMemory: return clamped(all.totalConstMem);
    case hipDeviceAttributeWarpSize: return all.warpSize;
    case hipDeviceAttributeClockInstructionRate: return all.clockInstructionRate;
    case hipDeviceAttributeUnifiedAddressing: return all.unifiedAddressing;
    case hipDeviceAttributeMemoryPoolsSupported: return all.memoryPoolsSupported;
    case hipDeviceAttributeAsyncEngineCount: return all.asyncEngineCount;
    case hipDeviceAttributeDeviceOverlap: return all.deviceOverlap;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return all.maxBlocksPerMultiProcessor;
    case hipDeviceAttributeSurfaceAlignment: return clamped(all.surfaceAlignment);
    case hipDeviceAttributeTotalGlobalMem: return clamped(all.totalGlobalMem);
    case hipDeviceAttributeHostRegisterSupported: return all.hostRegisterSupported;
    // In kHz. No driver tells the rate of a CPU's counter.
    case hipDeviceAttributeWallClockRate: return device.handle().capabilities().translates_to_ptx ? 1'000'000 : 0;
    case hipDeviceAttributeHostNumaId: return -1;  // HIP's value where it is not known.
    case hipDeviceAttributeNumberOfXccs: return 1;  // Programs divide their work by it.
    case hipDeviceAttributeLuid:
    case hipDeviceAttributeMaxThreadsDim:
    case hipDeviceAttributeName:
    case hipDeviceAttributeUuid:
    case hipDeviceAttributeArch:
    case hipDeviceAttributeGcnArchName:
    case hipDeviceAttributeHdpMemFlushCntl:
    case hipDeviceAttributeHdpRegFlushCntl: fail(hipErrorInvalidValue, "the attribute is no single number");
    default: break;
  }
  // clang-format on
  const auto is_between = [&](hipDeviceAttribute_t first, hipDeviceAttribute_t last) {
    return attribute >= first && attribute <= last;
  };
  require(is_between(hipDeviceAttributeEccEnabled, hipDeviceAttributeDmaBufSupported) ||
              is_between(hipDeviceAttributeClockInstructionRate, hipDeviceAttributePciChipId),
          hipErrorInvalidValue, "there is no such attribute");
  return 0;  // The feature is missing, or no driver tells.
}

std::ptrdiff_t wishes_met(const Device& device, const hipDeviceProp_t& wanted) {
  const hipDeviceProp_t has = properties_of(device);
  return std::ranges::count(
      std::array{std::pair{has.major, has.minor} >= std::pair{wanted.major, wanted.minor},
                 has.totalGlobalMem >= wanted.totalGlobalMem,
                 has.sharedMemPerBlock >= wanted.sharedMemPerBlock, has.totalConstMem >= wanted.totalConstMem,
                 has.l2CacheSize >= wanted.l2CacheSize, has.multiProcessorCount >= wanted.multiProcessorCount,
                 has.maxThreadsPerBlock >= wanted.maxThreadsPerBlock, has.clockRate >= wanted.clockRate,
                 has.memoryClockRate >= wanted.memoryClockRate, has.memoryBusWidth >= wanted.memoryBusWidth},
      true);
}

/// Reads "domain:bus:device.function" in hexadecimal, with or without the first or the last.
std::optional<PciAddress> parse_pci_address(std::string_view text) {
  const auto take = [&](std::string_view separator, std::uint32_t& number) {
    if (!text.starts_with(separator)) return false;
    const auto [end, error] =
        std::from_chars(text.data() + separator.size(), text.data() + text.size(), number, 16);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc{};
  };
  PciAddress read;
  const bool has_bus =
      std::ranges::count(text, ':') == 2 ? take("", read.domain) && take(":", read.bus) : take("", read.bus);
  const bool is_read = has_bus && take(":", read.device) && (text.empty() || take(".", read.function));
  return is_read && text.empty() ? std::optional{read} : std::nullopt;
}

bool is_at(const Device& device, const PciAddress& address) {
  const std::optional<PciAddress>& at = device.handle().properties().pci_address;
  return at && at->domain == address.domain && at->bus == address.bus && at->device == address.device &&
         at->function == address.function;
}

}  // namespace

CAPSTAN_HIP_BEGIN_API

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return entry(__func__, [&] {
    required(properties, "the place for the properties") = properties_of(device_at(device));
  });
}

hipError_t hipChooseDevice(int* device, const hipDeviceProp_t* wanted) {
  return entry(__func__, [&] {
    const hipDeviceProp_t& wishes = required(wanted, "the description");
    required(device, "the place for the device") = std::ranges::max(devices(), {}, [&](const Device* each) {
                                                     return wishes_met(*each, wishes);
                                                   })->ordinal();
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return entry(__func__, [&] {
    required(value, "the place for the value") = attribute_of(device_at(device), attribute);
  });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return entry(__func__, [&] { write_text(text_buffer(name, length), device_at(device).handle().name()); });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return entry(__func__, [&] {
    hipUUID& result = required(uuid, "the place for the UUID");
    const auto& known = device_at(device).handle().properties().uuid;
    require(known.has_value(), hipErrorNotSupported, "the driver gives the device no UUID");
    std::memcpy(result.bytes, known->data(), sizeof(result.bytes));
  });
}

hipError_t hipDeviceGetPCIBusId(char* id, int length, int device) {
  return entry(__func__, [&] {
    const std::span<char> place = text_buffer(id, length);
    const std::optional<PciAddress>& at = device_at(device).handle().properties().pci_address;
    require(at.has_value(), hipErrorNotSupported, "the driver gives the device no PCI address");
    const int needed = std::snprintf(place.data(), place.size(), "%04x:%02x:%02x.%x", at->domain, at->bus,
                                     at->device, at->function);
    require(needed < length, hipErrorInvalidValue, "the place for the text is too short");
  });
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* id) {
  return entry(__func__, [&] {
    int& result = required(device, "the place for the device");
    require(id != nullptr, hipErrorInvalidValue, "the address is null");
    const std::optional<PciAddress> address = parse_pci_address(id);
    require(address.has_value(), hipErrorInvalidValue, "the address must be like 0000:3b:00.0");
    const auto found =
        std::ranges::find_if(devices(), [&](const Device* each) { return is_at(*each, *address); });
    require(found != devices().end(), hipErrorInvalidValue, "no device has this address");
    result = (*found)->ordinal();
  });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return entry(__func__, [&] {
    required(bytes, "the place for the size") = properties_of(device_at(device)).totalGlobalMem;
  });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return entry(__func__, [&] {
    const hipDeviceProp_t all = properties_of(device_at(device));
    required(major, "the place for the major number") = all.major;
    required(minor, "the place for the minor number") = all.minor;
  });
}

CAPSTAN_HIP_END_API

}  // namespace capstan::hip
