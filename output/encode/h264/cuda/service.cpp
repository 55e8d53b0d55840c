#include "output/encode/h264/cuda/service.hpp"

#include <map>
#include <utility>

#include <pthread.h>

namespace cutwater::h264 {
namespace {

/// A batch leaves most of the GPU idle during its wavefront, which other batches then fill.
constexpr int quick_workers = 3;
constexpr int slow_workers = 2;

class ServedEncoder final : public GpuEncoder {
 public:
  ServedEncoder(const Settings& settings, int device)
      : service_(Service::of(device)), client_{{settings, service_->pools()}} {}
  ~ServedEncoder() override { service_->remove(client_); }

  bool submit(Input input, Callback done) override {
    return service_->submit(client_, {std::move(input), std::move(done)});
  }
  void flush() override { service_->flush(client_); }

 private:
  std::shared_ptr<Service> service_;
  Service::Client client_;
};

}  // namespace

std::unique_ptr<GpuEncoder> make_gpu_encoder(const Settings& settings, int device) {
  return std::make_unique<ServedEncoder>(settings, device);
}

std::shared_ptr<Service> Service::of(int device) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<Service>> services;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Service> service = services[device].lock();
  if (!service) services[device] = service = std::make_shared<Service>(device);
  return service;
}

Service::Service(int device) : pools_(device) {
  for (int i = 0; i < quick_workers + slow_workers; ++i) {
    Queue& queue = i < quick_workers ? quick_ : slow_;
    workers_.emplace_back([this, &queue, stream = gpu::Stream(device)](
                              const std::stop_token& stop) { work(stop, queue, stream); });
    pthread_setname_np(workers_.back().native_handle(), "h264");
  }
}

bool Service::submit(Client& client, Request request) {
  const std::lock_guard lock(mutex_);
  if (client.requests.size() >= GpuEncoder::capacity) return false;
  client.requests.push_back(std::move(request));
  if (client.requests.size() == 1) enqueue(client);
  return true;
}

void Service::flush(Client& client) {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return client.requests.empty(); });
}

void Service::remove(Client& client) {
  std::vector<Request> dropped;  // Freed after the lock.
  std::unique_lock lock(mutex_);
  while (client.requests.size() > (client.with_worker ? 1 : 0)) {
    dropped.push_back(std::move(client.requests.back()));
    client.requests.pop_back();
  }
  std::erase(quick_.clients, &client);
  std::erase(slow_.clients, &client);
  released_.wait(lock, [&] { return client.requests.empty(); });
}

void Service::enqueue(Client& client) {
  Queue& queue = client.sequence.is_slow(client.requests.front().input) ? slow_ : quick_;
  queue.clients.push_back(&client);
  queue.filled.notify_one();
}

std::vector<Service::Turn> Service::take(const std::stop_token& stop, Queue& queue) {
  std::vector<Turn> turns;
  std::unique_lock lock(mutex_);
  queue.filled.wait(lock, stop, [&] { return !queue.clients.empty(); });
  while (!queue.clients.empty() && turns.size() < max_batch) {
    Client* client = queue.clients.front();
    queue.clients.pop_front();
    client->with_worker = true;
    turns.push_back({client, &client->requests.front()});
  }
  return turns;
}

void Service::work(const std::stop_token& stop, Queue& queue, const gpu::Stream& stream) {
  while (!stop.stop_requested()) {
    std::vector<Turn> turns = take(stop, queue);
    std::vector<GpuJob> jobs;
    try {
      gpu::use_device(stream.device());
      for (Turn& turn : turns) {
        try {
          jobs.push_back(
              turn.client->sequence.prepare(turn.request->input, stream, &queue == &quick_));
        } catch (const std::exception&) {
          turn.error = std::current_exception();
        }
      }
      if (!jobs.empty()) queue_passes(jobs, stream);
      stream.synchronize();
    } catch (const std::exception&) {
      for (Turn& turn : turns) turn.error = std::current_exception();
      // What was queued must end before its buffers are reused. The error is already known.
      static_cast<void>(cudaStreamSynchronize(stream.get()));
    }
    for (Turn& turn : turns) conclude(turn);
  }
}

void Service::conclude(Turn& turn) {
  Client& client = *turn.client;
  std::optional<AccessUnit> unit;
  if (turn.error) {
    client.sequence.abandon();
    unit.emplace();
  } else {
    unit = client.sequence.collect();
  }
  if (unit) {
    const Request request = std::move(*turn.request);
    request.done(std::move(*unit), turn.error);
  }

  const std::lock_guard lock(mutex_);
  client.with_worker = false;
  if (unit) client.requests.pop_front();
  if (client.requests.empty()) {
    released_.notify_all();
  } else {
    enqueue(client);
  }
}

}  // namespace cutwater::h264
