#include "core/launch/arguments.hpp"

#include "core/launch/geometry.hpp"
#include "core/memory/memory_range.hpp"
#include "core/program/program.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace capstan::core {
namespace {

const char* describe(ParameterKind kind) {
  switch (kind) {
    case ParameterKind::pointer:
      return "a pointer";
    case ParameterKind::local:
      return "LocalMemory";
    case ParameterKind::value:
      return "a value";
    case ParameterKind::image:
      return "an Image";
    case ParameterKind::sampler:
      return "a Sampler";
    case ParameterKind::opaque:
      break;
  }
  return "a pipe or another object that Capstan lacks";
}

void check_number(spirv::ValueKind taken, NumberKind given) {
  if (taken == spirv::ValueKind::floating && given == NumberKind::integer) {
    fail(Errc::invalid_argument,
         "the kernel takes a floating-point number here, and was given an integer; convert it");
  }
  if (taken == spirv::ValueKind::integer && given == NumberKind::floating_point) {
    fail(Errc::invalid_argument,
         "the kernel takes an integer here, and was given a floating-point number; convert it");
  }
}

/// Calls `function` with the size, as a constant if it is a usual one, so that copies and comparisons are
/// inlined.
template <class Function>
[[gnu::always_inline]] inline decltype(auto) with_size(std::size_t size, const Function& function) {
  if (size == sizeof(std::uint32_t)) return function(sizeof(std::uint32_t));
  return size == sizeof(std::uint64_t) ? function(sizeof(std::uint64_t)) : function(size);
}

/// Whether the argument is of the kind and size that was validated last.
bool has_shape(const Binding& binding, const Argument& argument) {
  return binding.is_set && binding.kind == argument.kind() && binding.number == argument.number_kind() &&
         binding.size == argument.size() &&
         (argument.kind() != ParameterKind::value || argument.data() != nullptr);
}

/// For an argument of the binding's shape.
bool has_content(const Binding& binding, const Argument& argument) {
  if (argument.kind() != ParameterKind::value) return binding.pointer == argument.data();
  return with_size(argument.size(), [&](std::size_t size) {
    return std::memcmp(binding.value.data(), argument.data(), size) == 0;
  });
}

bool is_same(const Binding& binding, const Argument& argument) {
  return has_shape(binding, argument) && has_content(binding, argument);
}

bool reaches(const BlockPtr& block, const void* pointer) {
  const std::size_t size = block->size();
  return size != 0 && block->offset_of(pointer) <= size;
}

}  // namespace

KeptObjects keep_objects(std::span<const Argument> arguments) {
  KeptObjects kept;
  for (const Argument& argument : arguments) {
    if (const DeviceObject* const object = object_of(argument)) kept.push_back(object->shared_from_this());
  }
  return kept;
}

Argument Binding::argument() const noexcept {
  if (object != nullptr) return detail::ObjectArgument::make(kind, object);
  if (kind == ParameterKind::pointer) return Argument::pointer(pointer);
  return kind == ParameterKind::local ? Argument::local(size) : Argument::value(value.data(), size, number);
}

Arguments::Arguments(const Program& program, const EntryPoint& entry)
    : program_{program},
      entry_{entry},
      device_{*program.device()},
      driver_{program.create_kernel(entry)},
      properties_{program.properties_of(*driver_, entry)},
      bindings_(entry.parameters ? entry.parameters->size() : properties_.parameter_count) {}

Arguments::~Arguments() {
  ReplacedKernels::retire(replaced_.take(), program_);
  ReplacedKernels::retire(replaced_.entry_for(std::move(driver_)), program_);
}

Arguments::Needs Arguments::bind(std::span<const Argument> arguments, bool allows_foreign_pointers) {
  if (arguments.size() != bindings_.size()) {
    fail(Errc::invalid_argument, "it takes {} arguments, and was given {}", bindings_.size(),
         arguments.size());
  }
  if (peers_version_ != device_.peers().version()) [[unlikely]]
    forget_blocks();
  Needs needs;
  const Binding* const bindings = bindings_.data();
  for (unsigned index = 0; index < arguments.size(); ++index) {
    const Argument argument = arguments[index];
    const Binding& binding = bindings[index];
    if (argument.kind() == ParameterKind::local) needs.local_bytes += argument.size();
    if (has_shape(binding, argument)) [[likely]] {
      const bool is_unchanged = has_content(binding, argument);
      if (argument.kind() == ParameterKind::value) {
        if (!is_unchanged) set_value(index, arguments[index]);
        continue;
      }
      // A foreign pointer is looked up at every launch, since an allocation may have come to lie there.
      if (is_unchanged &&
          (binding.block != nullptr ? reaches(binding.block, binding.pointer) : !binding.is_foreign()))
        continue;
    }
    change(index, arguments[index], allows_foreign_pointers);
    if (binding.is_foreign()) needs.has_foreign_pointer = true;
  }
  return needs;
}

/// Has every pointer checked again.
[[gnu::noinline]] void Arguments::forget_blocks() {
  peers_version_ = device_.peers().version();
  for (Binding& binding : bindings_) {
    if (std::exchange(binding.block, nullptr) != nullptr) binding.is_set = false;
  }
}

void Arguments::restore(std::span<const Binding> saved, Form form) {
  for (unsigned index = 0; index < saved.size(); ++index) {
    const Argument argument = saved[index].argument();
    if (!is_same(bindings_[index], argument) || bindings_[index].block != saved[index].block) {
      set(index, argument, saved[index].block);
    }
  }
  if (form != form_) renew(form);
  // They may be a peer's that has been disabled since.
  peers_version_ = 0;
}

[[gnu::noinline]] void Arguments::change(unsigned index, const Argument& argument,
                                         bool allows_foreign_pointers) {
  try {
    check(index, argument);
    if (object_of(argument) != nullptr) check_object(index, argument);
    BlockPtr block;
    if (argument.kind() == ParameterKind::pointer && argument.data() != nullptr) {
      const BlockPtr& last = bindings_[index].block;
      block = last != nullptr && reaches(last, argument.data()) ? last
              : allows_foreign_pointers ? find_block_for_kernel(device_, argument.data())
                                        : block_for_kernel(device_, argument.data(), "the pointer");
      if (block == nullptr && bindings_[index].is_foreign() && is_same(bindings_[index], argument)) return;
    }
    set(index, argument, std::move(block));
  } catch (const Error& error) {
    throw within(fmt::format("argument {} ({} bytes)", index, argument.size()), error);
  }
}

void Arguments::check(unsigned index, const Argument& argument) const {
  check_number(entry_.value_kind(index), argument.number_kind());
  if (entry_.parameters) {
    const Parameter& parameter = (*entry_.parameters)[index];
    if (parameter.kind != argument.kind()) {
      const bool is_object =
          argument.kind() == ParameterKind::image || argument.kind() == ParameterKind::sampler;
      fail(parameter.kind == ParameterKind::opaque ? Errc::unsupported : Errc::invalid_argument,
           "the kernel takes {} here, and was given {}{}", describe(parameter.kind),
           describe(argument.kind()),
           is_object ? "; its parameter must name an image's or a sampler's type, with no typedef" : "");
    }
    if (parameter.kind == ParameterKind::value &&
        parameter.size.value_or(argument.size()) != argument.size()) {
      fail(Errc::invalid_argument, "the kernel takes {} bytes here; pass a value of its type",
           *parameter.size);
    }
  }
  const std::uint64_t most = argument.kind() == ParameterKind::local
                                 ? program_.local_memory_limit()
                                 : device_.info().properties.max_argument_bytes;
  if (argument.size() == 0 || argument.size() > most) {
    fail(Errc::invalid_argument, "{} must have 1 to {} bytes on this device", describe(argument.kind()),
         most);
  }
  if (argument.kind() == ParameterKind::value && argument.data() == nullptr) {
    fail(Errc::invalid_argument, "the value's bytes are at a null address");
  }
}

void Arguments::check_object(unsigned index, const Argument& argument) const {
  const DeviceObject& object = *object_of(argument);
  const bool is_image = argument.kind() == ParameterKind::image;
  object.check_device(device_, is_image ? "the image" : "the sampler");
  if (!is_image || !entry_.parameters) return;
  const ImageLayout& given = static_cast<const Image&>(object).layout();
  const Parameter& parameter = (*entry_.parameters)[index];
  if (const ImageType taken = parameter.image_type.value_or(given.type); taken != given.type)
    fail(Errc::invalid_argument, "the kernel takes an {} here, and was given an {}", to_string(taken),
         to_string(given.type));
  if (parameter.is_written && given.is_read_only)
    fail(Errc::invalid_argument, "the kernel may write this image, which was made with is_read_only");
}

void Arguments::set(unsigned index, const Argument& argument, BlockPtr block) {
  Binding& binding = bindings_[index];
  const bool is_pointer = argument.kind() == ParameterKind::pointer;
  if (is_pointer && argument.data() == nullptr && binding.had_pointer &&
      device_.info().quirks.stuck_pointer_arguments) {
    renew(index, form_);
  }
  if (is_pointer && argument.data() != nullptr) binding.had_pointer = true;
  binding.is_set = false;
  binding.kind = argument.kind();
  binding.number = argument.number_kind();
  binding.size = argument.size();
  binding.block = std::move(block);
  binding.pointer = nullptr;
  binding.object = object_of(argument);
  if (binding.kind == ParameterKind::value) {
    binding.value.resize(binding.size);
    return set_value(index, argument);
  }
  pass(index, argument);
  if (is_pointer) binding.pointer = argument.data();
  binding.is_set = true;
}

void Arguments::pass(unsigned index, const Argument& argument) {
  if (const DeviceObject* const object = object_of(argument)) {
    void* const handle = object->native();
    return driver_->set_argument(index, Argument::value(static_cast<const void*>(&handle), sizeof(handle)));
  }
  if (argument.kind() == ParameterKind::local) return pass_local(index, argument);
  if (argument.kind() != ParameterKind::pointer ||
      (entry_.translated && std::ranges::binary_search(entry_.translated->constant_pointers, index)))
    return driver_->set_argument(index, argument);
  if (!form_.takes_integers) {
    // The driver may refuse a foreign pointer, and the launch is about to take another form.
    if (bindings_[index].block != nullptr || argument.data() == nullptr || !program_.can_take_integers())
      driver_->set_argument(index, argument);
    return;
  }
  const Address address = address_of(argument.data());
  driver_->set_argument(index, Argument::value(&address, sizeof(address)));
}

void Arguments::pass_local(unsigned index, const Argument& argument) {
  if (form_.arena_bytes == 0) {
    // The driver may refuse more, and the launch is about to take a form with an arena.
    if (argument.size() <= device_.info().properties.local_memory_bytes)
      driver_->set_argument(index, argument);
    return;
  }
  std::uint32_t offset = 0;
  for (unsigned other = 0; other < bindings_.size(); ++other) {
    Binding& binding = bindings_[other];
    if (binding.kind != ParameterKind::local) continue;
    if (other < index) offset += static_cast<std::uint32_t>(align_up(binding.size, widest_local_alignment));
    if (other > index) binding.is_set = false;  // It may have moved. Arguments are set in order.
  }
  driver_->set_argument(index, Argument::value(&offset, sizeof(offset)));
}

/// Replaces the driver's kernel, and gives the new one the first `kept` arguments.
void Arguments::renew(std::size_t kept, Form form) {
  std::shared_ptr<backend::Kernel> fresh = program_.create_kernel(entry_, form);
  replaced_.add(driver_);
  driver_ = std::move(fresh);
  form_ = form;
  ++generation_;
  for (Binding& binding : bindings_) binding.is_set = binding.had_pointer = false;
  for (unsigned index = 0; index < kept; ++index) {
    Binding& binding = bindings_[index];
    binding.had_pointer = binding.pointer != nullptr;
    pass(index, binding.argument());
    binding.is_set = true;
  }
}

/// For a binding that has the value's size already.
[[gnu::always_inline]] inline void Arguments::set_value(unsigned index, const Argument& argument) {
  Binding& binding = bindings_[index];
  binding.is_set = false;  // A driver that refuses may have forgotten the old one.
  driver_->set_argument(index, argument);
  with_size(binding.size,
            [&](std::size_t size) { std::memcpy(binding.value.data(), argument.data(), size); });
  binding.is_set = true;
}

}  // namespace capstan::core
