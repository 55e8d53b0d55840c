#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "output/encode/h264/cuda/gpu_sequence.hpp"
#include "output/encode/h264/gpu_encoder.hpp"

namespace cutwater::h264 {

/// Encodes all streams of one GPU. Each of its workers has a CUDA stream, and takes whichever
/// pictures are ready as a batch, without waiting for more. Keyframes and hard pictures each have
/// workers of their own, so the rest never queue behind them.
class Service {
 public:
  struct Submission {
    Input input;
    GpuEncoder::Callback done;
  };

  /// One stream. While it has requests, it is either in a queue or with a worker.
  struct ServedStream {
    GpuSequence sequence;
    std::deque<Submission> requests;
    bool with_worker = false;
  };

  /// The service lasts as long as anyone holds it.
  static std::shared_ptr<Service> of(int device);

  explicit Service(int device);

  GpuPools& pools() { return pools_; }
  bool submit(ServedStream& client, Submission request);
  void flush(ServedStream& client);
  /// Drops the client's requests. When it returns, no worker has the client.
  void remove(ServedStream& client);

 private:
  struct Queue {
    std::deque<ServedStream*> clients;
    std::condition_variable_any filled;
  };

  struct BatchItem {
    ServedStream* client;
    Submission* request;
    std::exception_ptr error;
  };

  void work(const std::stop_token& stop, Queue& queue, const gpu::Stream& stream);
  std::vector<BatchItem> take(const std::stop_token& stop, Queue& queue);
  void conclude(BatchItem& item);
  void enqueue(ServedStream& client);

  GpuPools pools_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::array<Queue, 3> queues_;  ///< By `GpuSequence::JobKind`.
  std::vector<std::jthread> workers_;
};

}  // namespace cutwater::h264
