#pragma once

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
/// pictures are ready as a batch, without waiting for more. Keyframes and other slow pictures have
/// workers of their own, so the rest never queue behind them.
class Service {
 public:
  struct Request {
    Input input;
    GpuEncoder::Callback done;
  };

  /// One stream. While it has requests, it is either in a queue or with a worker.
  struct Client {
    GpuSequence sequence;
    std::deque<Request> requests;
    bool with_worker = false;
  };

  /// The service lasts as long as anyone holds it.
  static std::shared_ptr<Service> of(int device);

  explicit Service(int device);

  GpuPools& pools() { return pools_; }
  bool submit(Client& client, Request request);
  void flush(Client& client);
  /// Drops the client's requests. When it returns, no worker has the client.
  void remove(Client& client);

 private:
  struct Queue {
    std::deque<Client*> clients;
    std::condition_variable_any filled;
  };

  struct Turn {
    Client* client;
    Request* request;
    std::exception_ptr error;
  };

  void work(const std::stop_token& stop, Queue& queue, const gpu::Stream& stream);
  std::vector<Turn> take(const std::stop_token& stop, Queue& queue);
  void conclude(Turn& turn);
  void enqueue(Client& client);

  GpuPools pools_;
  std::mutex mutex_;
  std::condition_variable released_;
  Queue quick_, slow_;
  std::vector<std::jthread> workers_;
};

}  // namespace cutwater::h264
