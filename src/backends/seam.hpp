#pragma once

// What a backend implements. The core has validated every argument, keeps parents alive longer than their
// children, and destroys no memory or kernel that is in use, so a backend only translates.
// Every method throws `Error`, naming the driver call, when the driver fails.

#include "backends/quirks.hpp"
#include "spirv/dialect.hpp"
#include "spirv/kernel_facts.hpp"

#include <capstan/argument.hpp>
#include <capstan/device_properties.hpp>
#include <capstan/event.hpp>
#include <capstan/image.hpp>
#include <capstan/program.hpp>
#include <capstan/queue.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace capstan::backend {

/// The base of the seam's interfaces, which are neither copied nor moved.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

/// An object with a driver handle. One that was imported only borrows it, until `adopt`.
class Native : public Interface {
 public:
  [[nodiscard]] virtual void* native() const noexcept = 0;

  /// Makes it release the handle at its end.
  virtual void adopt() noexcept = 0;
};

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline at_once = Deadline::min();
inline constexpr Deadline forever = Deadline::max();

/// A command's completion, or a gate. Thread-safe. Waiting for an event, or making a command wait for it,
/// starts the work that it needs: the backend flushes where it must.
class Event : public Native {
 public:
  /// Whether the command completed by the deadline. If it ended abnormally, throws `Errc::execution_failed`
  /// or `Errc::device_lost`. After any other error it may still be running.
  virtual bool wait(Deadline deadline) = 0;

  /// For a complete command of a profiling queue.
  virtual EventTimes times() = 0;

  /// Completes a gate, once.
  virtual void open() = 0;
};
using EventPtr = std::shared_ptr<Event>;

/// A command's ties to events of its context.
struct Sync {
  std::span<const EventPtr> after{};
  EventPtr* signal = nullptr;  ///< Receives the command's event. Null: make none.
  EventPtr* start = nullptr;   ///< If the command takes several driver calls, receives the first one's event.
  const EventPtr* complete = nullptr;  ///< For `unordered_staging`: what a call with no other wait waits for.

  /// The share of one driver call among the several that make up a command.
  [[nodiscard]] Sync part(bool is_first, bool is_last) const noexcept {
    return {is_first && !after.empty() ? after : std::span{complete, complete != nullptr ? 1U : 0U},
            is_last ? signal : (is_first ? start : nullptr), nullptr, complete};
  }
};

class Device;

/// One driver allocation, freed on destruction. Its handle is its address.
class Memory : public Native {
 public:
  /// Lets another device of the context, which the driver links to the owner, use it from now on.
  virtual void lend_to(Device& peer) = 0;
};

/// The sizes of a launch. `global` holds no zero; the others have its dimensions or none.
struct Geometry {
  Range global;
  Range local;
  Range offset;
};

/// A kernel and its current arguments and sizes, which a launch copies. Not thread-safe.
class Kernel : public Native {
 public:
  /// Called before any argument is set.
  virtual KernelProperties properties() = 0;

  /// Throws `Errc::out_of_range` for more work-groups than the driver takes.
  virtual void set_geometry(const Geometry& geometry) = 0;

  virtual void set_argument(unsigned index, const Argument& argument) = 0;

  /// Replaces the driver allocations that launches may reach other than through arguments. With USM, only
  /// whether there are any counts.
  virtual void set_reachable(std::span<void* const> bases) = 0;
};

/// A kernel's name, and what is known of its parameters and of the memory that it uses.
struct Signature {
  std::string name;
  std::optional<std::vector<Parameter>> parameters;
  Reach reach = Reach::any;                           ///< `Reach::arguments` only where that is proven.
  std::vector<spirv::InnerPointer> inner_pointers{};  ///< All that a kernel with `Reach::arguments` uses.
  std::vector<spirv::ValueKind> value_kinds{};        ///< For each parameter, or empty.
};

/// Code built for one device. Thread-safe.
class Program : public Native {
 public:
  virtual std::string log() = 0;
  virtual std::vector<std::byte> binary() = 0;

  /// May be as slow as a build.
  virtual std::vector<Signature> signatures() = 0;

  virtual std::unique_ptr<Kernel> create_kernel(const std::string& name) = 0;

  /// The storage of a program-scope variable. Empty if there is none of that name.
  virtual std::span<std::byte> variable(const std::string& name) = 0;

  /// The registers that a work-item of a kernel takes, on a device with `DeviceProperties::compute_unit`. It
  /// may be as slow as a build, and depends only on the binary and on the flags that it was built with.
  virtual std::optional<std::uint32_t> count_registers(const std::string& /*kernel*/) { return std::nullopt; }
  virtual std::string flags() { return {}; }
};

enum class CodeFormat {
  opencl_c,
  spirv,
  native,
  translated,  ///< OpenCL C whose kernels' parameters the core knows already.
};

/// What a program is built from.
struct Code {
  CodeFormat format;
  std::span<const std::byte> bytes;
  const BuildOptions& options;
};

/// A copy of `slices` times `rows` rows of `width` bytes. Nothing in it is zero.
struct RegionCopy {
  std::byte* destination;
  Pitch destination_pitch;
  const std::byte* source;
  Pitch source_pitch;
  std::size_t width;
  std::size_t rows;
  std::size_t slices;
  /// The allocation of each side, or null for memory as the host sees it: ordinary, pinned, or mapped. At
  /// most one is null, and that side has gaps only with `DeviceInfo::copies_host_gaps`.
  Memory* destination_memory = nullptr;
  Memory* source_memory = nullptr;

  [[nodiscard]] bool is_row() const noexcept { return rows == 1 && slices == 1; }
};

/// A pattern to repeat. Its size is a power of two up to `DeviceInfo::max_fill_pattern`, and divides the
/// address and `bytes`.
struct Fill {
  std::byte* destination;
  std::span<const std::byte> pattern;
  std::size_t bytes;
  Memory* memory = nullptr;  ///< With the quirk `leaky_fills`, the allocation to fill by way of.
};

/// An image's sizes as both drivers take them.
struct ImageShape {
  explicit ImageShape(const ImageLayout& layout) noexcept
      : width{layout.size[0]},
        height{layout.type == ImageType::image1d || layout.type == ImageType::array1d ? 1 : layout.size[1]},
        depth{layout.type == ImageType::image3d ? layout.size[2] : 1},
        layers{layout.type == ImageType::array1d   ? layout.size[1]
               : layout.type == ImageType::array2d ? layout.size[2]
                                                   : 0} {}

  std::size_t width;
  std::size_t height;
  std::size_t depth;
  std::size_t layers;  ///< Zero unless it is an array.
};

/// A copy between a box of an image and packed memory of the device or the host, whose address
/// is a multiple of a pixel's size. An array's layer is the coordinate after the last.
struct ImageCopy {
  void* image;  ///< Its handle.
  std::array<std::size_t, 3> origin;
  std::array<std::size_t, 3> extent;
  std::byte* packed;
  Memory* memory;  ///< What `packed` lies in. Null for host memory.
  bool is_to_image;
};

/// Runs commands in order. Not thread-safe. Only `try_finish` waits for the device. No size is zero.
class Queue : public Native {
 public:
  virtual void launch(Kernel& kernel, const Sync& sync) = 0;
  virtual void copy(void* destination, const void* source, std::size_t bytes, const Sync& sync) = 0;
  virtual void copy_region(const RegionCopy& region, const Sync& sync) = 0;
  virtual void fill(const Fill& fill, const Sync& sync) = 0;
  virtual void copy_image(const ImageCopy& copy, const Sync& sync) = 0;

  /// Where the driver cannot move memory ahead of its use, this is a marker.
  virtual void prefetch(const void* pointer, std::size_t bytes, const Sync& sync) = 0;

  /// Coarse-grain memory only: hands a range to the host, without its contents if `discard`, and back.
  virtual void map(void* pointer, std::size_t bytes, bool discard, const Sync& sync) = 0;
  virtual void unmap(void* pointer, const Sync& sync) = 0;

  /// Does nothing, after `sync.after` and after all earlier commands.
  virtual void marker(const Sync& sync) = 0;

  virtual void flush() = 0;

  /// For the quirk `slow_markers`: waits for the commands so far, while other threads may enqueue more.
  /// Returns false if the driver cannot do that, or has failed. A marker then tells more.
  virtual bool try_finish() noexcept { return false; }

  /// Called when all commands are complete, so that the driver prints their output and drops what it kept.
  virtual void tidy() noexcept = 0;

  /// Brings all commands so far onto the handle, for a backend that puts some elsewhere. A marker then orders
  /// what others enqueue there.
  virtual void join() {}

  /// From now on, others may enqueue on the handle between any two calls.
  virtual void expose() = 0;
};

class Importer;

/// Devices that share memory and events. Thread-safe.
class Context : public Native {
 public:
  virtual std::unique_ptr<Queue> create_queue(Device& device, const QueueOptions& options) = 0;

  /// An event that the host opens.
  virtual EventPtr create_gate() = 0;

  /// Throws `Errc::out_of_memory` when the driver has no room.
  virtual std::unique_ptr<Memory> allocate(Device& device, std::size_t bytes, MemoryKind kind) = 0;

  /// Host memory that the device copies at its full rate, and that the host may always touch. It serves only
  /// as a side of copies.
  virtual std::unique_ptr<Memory> allocate_pinned(Device& device, std::size_t bytes) = 0;

  /// The same, which kernels also use, at the same address and without being told of it. On a coarse-grain
  /// device it needs the quirk `coherent_host_buffers`.
  virtual std::unique_ptr<Memory> allocate_coherent(Device& device, std::size_t bytes) {
    return allocate(device, bytes, MemoryKind::host);
  }

  /// For a device with `DeviceProperties::images`. A kernel takes an image or a sampler as a value, which is
  /// its handle.
  virtual std::vector<ImageFormat> image_formats(Device& device, ImageType type, bool is_read_only) = 0;
  virtual std::unique_ptr<Native> create_image(Device& device, const ImageLayout& layout) = 0;
  virtual std::unique_ptr<Native> create_sampler(Device& device, const SamplerOptions& options) = 0;

  /// Throws `Errc::build_failed` with the log, or `Errc::invalid_program`.
  virtual std::unique_ptr<Program> build(Device& device, const Code& code) = 0;

  /// The same for several SPIR-V modules, whose options give no constants.
  virtual std::unique_ptr<Program> link(Device& device, std::span<const Code> modules,
                                        const std::string& flags) = 0;

  virtual Importer& importer() noexcept = 0;
};

/// All that the core knows of a device.
struct DeviceInfo {
  DeviceProperties properties;
  DeviceCapabilities capabilities;
  Quirks quirks;
  void* platform = nullptr;  ///< Its handle. Equal for devices that may share a context.
  /// Of a global size with its offset, in each dimension.
  std::size_t max_global_size = std::numeric_limits<std::size_t>::max();
  std::size_t max_fill_bytes = std::numeric_limits<std::size_t>::max();  ///< In one call.
  MemoryKind pixel_memory = MemoryKind::device;  ///< What the driver copies images to and from.
  std::size_t fill_alignment = 1;                ///< Of the address, for a pattern of more than one byte.
  std::size_t local_argument_step = 1;  ///< A launch's local arguments take a multiple of this in all.
  bool needs_pointer_lists = true;      ///< Of the SVM that a kernel reaches beside its arguments.
  std::size_t max_fill_pattern = 1;
  std::size_t best_fill_pattern = 1;  ///< A shorter one is worth repeating to this size.
  /// With `slow_fills`, the size from which a kernel gains enough to be worth building.
  std::size_t slow_fill_bytes = std::size_t{16} << 20U;
  bool copies_host_gaps = false;          ///< A region copy may skip bytes of ordinary memory.
  std::string compiler_identity;          ///< Changes whenever the same code could build to another binary.
  std::optional<spirv::Dialect> dialect;  ///< Empty if it builds no OpenCL C.
  bool has_kernel_clock = false;          ///< Its SPIR-V may read a clock.
  bool has_float_atomics = false;         ///< Its SPIR-V may add to floating-point numbers atomically.
};

/// How to split a device. With neither member, into the hardware's own parts.
struct Partition {
  unsigned units_each = 0;             ///< As many parts of this many compute units as fit.
  std::span<const unsigned> counts{};  ///< A part for each number of compute units.

  [[nodiscard]] bool is_natural() const noexcept { return units_each == 0 && counts.empty(); }
};

/// A device or a sub-device. Thread-safe.
class Device : public Native {
 public:
  [[nodiscard]] virtual const DeviceInfo& info() const noexcept = 0;

  /// What it can do with the device memory of `owner`, another whole device of its context.
  [[nodiscard]] virtual PeerSupport peer_support(const Device& owner) const = 0;

  /// New sub-devices. Only a natural partition may give none.
  virtual std::vector<std::unique_ptr<Device>> partition(const Partition& how) = 0;

  /// A context over `devices`, which include this one and have its platform and memory model. It is
  /// `imported` if that is not null.
  virtual std::unique_ptr<Context> create_context(std::span<Device* const> devices, void* imported) = 0;
};

/// A device that is there and cannot serve.
struct RefusedDevice {
  std::string name;
  DeviceType type;
  std::string reason;
};

/// What a backend finds on this machine.
struct Discovery {
  std::vector<std::variant<std::unique_ptr<Device>, RefusedDevice>> devices;  ///< In the driver's order.
  std::vector<UnusableDevice> problems;  ///< A missing loader, and platforms that are empty or broken.
};

/// A device that the user has made with the driver, and the handle of its parent.
struct ForeignDevice {
  std::unique_ptr<Device> device;
  void* parent;
};

struct BackendEntry {
  Backend backend;
  Discovery (*discover)();  ///< Called once. Reports the driver's failures rather than throwing them.
  ForeignDevice (*import_device)(void* handle) = nullptr;     ///< Null if users cannot make devices.
  std::vector<void*> (*devices_of)(void* context) = nullptr;  ///< Null if the driver cannot tell.
};

/// The backends in this build.
std::span<const BackendEntry> backends();

}  // namespace capstan::backend
