#include "raw/buffer.hpp"

namespace capstan::bench::raw {
namespace {

void* allocate(const Session& session, MemoryKind kind, std::size_t bytes, cl_device_id owner) {
  const bool is_shared = kind == MemoryKind::shared;
  if (const auto& usm = session.usm()) {
    return create(is_shared ? "clSharedMemAllocINTEL" : "clDeviceMemAllocINTEL",
                  is_shared ? usm->allocate_shared : usm->allocate_device, session.context(), owner, nullptr,
                  bytes, 0U);
  }
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
  if (is_shared && session.memory_model() == MemoryModel::fine_grain_svm)
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
  void* const memory = clSVMAlloc(session.context(), flags, bytes, 0);
  if (memory == nullptr) throw std::runtime_error{"clSVMAlloc returned null"};
  return memory;
}

}  // namespace

Buffer::Buffer(const Session& session, MemoryKind kind, std::size_t bytes, cl_device_id owner)
    : session_{session},
      bytes_{bytes},
      data_{static_cast<Word*>(allocate(session, kind, bytes, owner != nullptr ? owner : session.device()))},
      needs_map_{kind == MemoryKind::shared && session.memory_model() == MemoryModel::coarse_grain_svm} {}

Buffer::~Buffer() {
  if (is_mapped_) clEnqueueSVMUnmap(session_.queue(), data_, 0, nullptr, nullptr);
  clFinish(session_.queue());
  if (const auto& usm = session_.usm()) {
    usm->free(session_.context(), data_);
  } else {
    clSVMFree(session_.context(), data_);
  }
}

void Buffer::map(cl_bool blocking, cl_map_flags flags, const Sync& sync) {
  check("clEnqueueSVMMap", clEnqueueSVMMap(session_.queue(), blocking, flags, data_, bytes_,
                                           sync.wait_count(), sync.wait_list(), sync.signal));
  is_mapped_ = true;
}

void Buffer::unmap(const Sync& sync) {
  if (!is_mapped_) return;
  check("clEnqueueSVMUnmap",
        clEnqueueSVMUnmap(session_.queue(), data_, sync.wait_count(), sync.wait_list(), sync.signal));
  is_mapped_ = false;
}

void Buffer::store(Word value) { copy_word(data_, &value); }

Word Buffer::load() {
  Word value = 0;
  copy_word(&value, data_);
  return value;
}

void Buffer::copy_word(Word* destination, const Word* source) {
  unmap();
  session_.copy(destination, source, sizeof(Word), CL_TRUE);
}

OwnedMemory make_buffer(const Session& session, cl_mem_flags flags, std::size_t bytes) {
  return OwnedMemory{create("clCreateBuffer", clCreateBuffer, session.context(), flags, bytes, nullptr)};
}

PinnedBuffer::PinnedBuffer(const Session& session, std::size_t words) : session_{session} {
  const std::size_t bytes = words * sizeof(Word);
  void* memory = nullptr;
  if (const auto& usm = session.usm()) {
    memory = create("clHostMemAllocINTEL", usm->allocate_host, session.context(), nullptr, bytes, 0U);
  } else {
    buffer_ = make_buffer(session, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    memory =
        create("clEnqueueMapBuffer", clEnqueueMapBuffer, session.queue(), buffer_.get(), cl_bool{CL_TRUE},
               cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}, 0U, bytes, 0U, nullptr, nullptr);
  }
  words_ = {static_cast<Word*>(memory), words};
}

PinnedBuffer::~PinnedBuffer() {
  if (buffer_) clEnqueueUnmapMemObject(session_.queue(), buffer_.get(), words_.data(), 0, nullptr, nullptr);
  clFinish(session_.queue());
  if (const auto& usm = session_.usm()) usm->free(session_.context(), words_.data());
}

}  // namespace capstan::bench::raw
