#include "stages/privacy/people/onnx_session.hpp"

#include <string>

#include <dlfcn.h>

#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include "core/base/error.hpp"

namespace cutwater {
namespace {

// The library's wheel has no headers. Its C API is a table of functions that only ever grows at its
// end, so the few that are needed are declared here by their places in `OrtApi`.
using OrtHandle = void*;
using FunctionTable = void (*const*)();

template <class... Parameters>
struct Function {
  int slot;
};

constexpr std::uint32_t api_version = 16;
constexpr int get_error_message = 2;
constexpr Function<int, const char*, OrtHandle*> create_env{3};
constexpr Function<OrtHandle, const char*, OrtHandle, OrtHandle*> create_session{7};
constexpr Function<OrtHandle, OrtHandle, const char* const*, const OrtHandle*, std::size_t,
                   const char* const*, std::size_t, OrtHandle*>
    run_session{9};
constexpr Function<OrtHandle*> create_session_options{10};
constexpr Function<OrtHandle> disable_mem_pattern{17};
constexpr Function<OrtHandle> disable_cpu_mem_arena{19};
constexpr Function<OrtHandle, int> set_intra_op_num_threads{24};
constexpr Function<OrtHandle, const void*, std::size_t, const std::int64_t*, std::size_t, int,
                   OrtHandle*>
    create_tensor_with_data{49};
constexpr Function<OrtHandle, void**> get_tensor_data{51};
constexpr Function<OrtHandle, int*> get_tensor_element_type{60};
constexpr Function<OrtHandle, std::size_t*> get_tensor_element_count{64};
constexpr Function<OrtHandle, OrtHandle*> get_tensor_type_and_shape{65};
constexpr Function<int, int, OrtHandle*> create_cpu_memory_info{69};

/// The slot of the function that releases each kind of object.
enum class Release {
  env = 92,
  status = 93,
  memory_info = 94,
  session = 95,
  value = 96,
  type_and_shape = 99,
  session_options = 100,
};

constexpr int log_only_fatal = 4;
constexpr int device_allocator = 0, default_memory = 0;
constexpr int float_elements = 1, byte_elements = 2;

FunctionTable load_functions(const std::filesystem::path& file) {
  struct ApiBase {
    FunctionTable (*get_api)(std::uint32_t version);
  };
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) throw Error(dlerror());
  const FunctionTable table = reinterpret_cast<const ApiBase* (*)()>(entry)()->get_api(api_version);
  if (table == nullptr) throw Error(file.string() + " is older than ONNX Runtime 1.16");
  return table;
}

/// Attention gives many tiny weights, which slow Intel's cores down unless they count as zero.
struct FlushDenormals {
#ifdef __SSE__
  FlushDenormals() { _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(before); }

  const unsigned before = _mm_getcsr();
#endif
};

struct ReleaseObject {
  void (*release)(OrtHandle);

  void operator()(OrtHandle object) const { release(object); }
};

using OwnedObject = std::unique_ptr<void, ReleaseObject>;

struct Api {
  FunctionTable table;

  OwnedObject own(OrtHandle object, Release release) const {
    return {object, {reinterpret_cast<void (*)(OrtHandle)>(table[static_cast<int>(release)])}};
  }

  template <class... Parameters>
  void call(Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) const {
    const auto pointer = reinterpret_cast<OrtHandle (*)(Parameters...)>(table[function.slot]);
    if (const OwnedObject failure = own(pointer(arguments...), Release::status)) {
      const std::string message =
          reinterpret_cast<const char* (*)(OrtHandle)>(table[get_error_message])(failure.get());
      throw Error(message.substr(0, message.find_last_not_of(".\n") + 1));
    }
  }

  /// Calls a function whose last parameter receives a new object.
  template <class Creator, class... Arguments>
  OwnedObject create(Release release, Creator function, Arguments... arguments) const {
    OrtHandle made = nullptr;
    call(function, arguments..., &made);
    return own(made, release);
  }

  std::vector<float> floats_in(OrtHandle tensor) const {
    const OwnedObject shape = create(Release::type_and_shape, get_tensor_type_and_shape, tensor);
    int type = 0;
    std::size_t count = 0;
    void* data = nullptr;
    call(get_tensor_element_type, shape.get(), &type);
    if (type != float_elements) throw Error("an output of the model is not of floats");
    call(get_tensor_element_count, shape.get(), &count);
    call(get_tensor_data, tensor, &data);
    return {static_cast<const float*>(data), static_cast<const float*>(data) + count};
  }
};

}  // namespace

struct OnnxSession::Handles {
  Api api;
  OwnedObject environment, memory_info, session;
};

OnnxSession::OnnxSession(const std::filesystem::path& library, const std::filesystem::path& model,
                         bool keeps_memory) {
  static const Api api{load_functions(library)};
  OwnedObject environment = api.create(Release::env, create_env, log_only_fatal, "cutwater");
  const OwnedObject options = api.create(Release::session_options, create_session_options);
  api.call(set_intra_op_num_threads, options.get(), 1);
  if (!keeps_memory) api.call(disable_cpu_mem_arena, options.get());
  api.call(disable_mem_pattern, options.get());
  OwnedObject session =
      api.create(Release::session, create_session, environment.get(), model.c_str(), options.get());
  handles_ = std::make_unique<const Handles>(Handles{
      api, std::move(environment),
      api.create(Release::memory_info, create_cpu_memory_info, device_allocator, default_memory),
      std::move(session)});
}

OnnxSession::~OnnxSession() = default;

std::vector<std::vector<float>> OnnxSession::run(const char* input,
                                                 std::span<const std::byte> bytes,
                                                 std::span<const std::int64_t> shape,
                                                 std::span<const char* const> outputs) const {
  const Api& api = handles_->api;
  const OwnedObject tensor =
      api.create(Release::value, create_tensor_with_data, handles_->memory_info.get(), bytes.data(),
                 bytes.size(), shape.data(), shape.size(), byte_elements);
  OrtHandle const fed = tensor.get();
  std::vector<OrtHandle> made(outputs.size());
  [[maybe_unused]] const FlushDenormals flush;
  api.call(run_session, handles_->session.get(), nullptr, &input, &fed, 1, outputs.data(),
           outputs.size(), made.data());

  std::vector<OwnedObject> tensors;
  tensors.reserve(made.size());
  for (OrtHandle each : made) tensors.push_back(api.own(each, Release::value));
  std::vector<std::vector<float>> results;
  results.reserve(made.size());
  for (OrtHandle each : made) results.push_back(api.floats_in(each));
  return results;
}

}  // namespace cutwater
