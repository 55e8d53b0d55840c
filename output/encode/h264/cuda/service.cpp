#include "output/encode/h264/cuda/service.hpp"

#include <map>
#include <utility>

#include <pthread.h>

namespace cutwater::h264 {
namespace {

/// A batch leaves most of the GPU idle during its wavefront, which other batches then fill.
constexpr int workers_for_each_kind = 3;

/// This bounds a batch's time and its scratch memory.
constexpr std::size_t batch_pixels = max_batch * Size{1920, 1080}.area();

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
  Service::ServedStream client_;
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
  for (std::size_t worker = 0; worker < workers_for_each_kind * queues_.size(); ++worker) {
    Queue& queue = queues_[worker % queues_.size()];
    workers_.emplace_back([this, &queue, stream = gpu::Stream(device)](
                              const std::stop_token& stop) { work(stop, queue, stream); });
    pthread_setname_np(workers_.back().native_handle(), "h264");
  }
}

bool Service::submit(ServedStream& client, Submission request) {
  const std::lock_guard lock(mutex_);
  if (client.requests.size() >= GpuEncoder::capacity) return false;
  client.requests.push_back(std::move(request));
  if (client.requests.size() == 1) enqueue(client);
  return true;
}

void Service::flush(ServedStream& client) {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return client.requests.empty(); });
}

void Service::remove(ServedStream& client) {
  std::vector<Submission> dropped;  // Freed after the lock.
  std::unique_lock lock(mutex_);
  while (client.requests.size() > (client.with_worker ? 1 : 0)) {
    dropped.push_back(std::move(client.requests.back()));
    client.requests.pop_back();
  }
  for (Queue& queue : queues_) std::erase(queue.clients, &client);
  released_.wait(lock, [&] { return client.requests.empty(); });
}

void Service::enqueue(ServedStream& client) {
  Queue& queue = queues_[client.sequence.next_job(client.requests.front().input)];
  queue.clients.push_back(&client);
  queue.filled.notify_one();
}

std::vector<Service::BatchItem> Service::take(const std::stop_token& stop, Queue& queue) {
  std::vector<BatchItem> items;
  std::unique_lock lock(mutex_);
  queue.filled.wait(lock, stop, [&] { return !queue.clients.empty(); });
  std::size_t pixels = 0;
  while (!queue.clients.empty() && items.size() < max_batch && pixels < batch_pixels) {
    ServedStream* client = queue.clients.front();
    pixels += client->requests.front().input.picture.size().area();
    queue.clients.pop_front();
    client->with_worker = true;
    items.push_back({client, &client->requests.front()});
  }
  return items;
}

void Service::work(const std::stop_token& stop, Queue& queue, const gpu::Stream& stream) {
  while (!stop.stop_requested()) {
    std::vector<BatchItem> items = take(stop, queue);
    std::vector<GpuJob> jobs;
    try {
      gpu::use_device(stream.device());
      for (BatchItem& item : items) {
        try {
          jobs.push_back(item.client->sequence.prepare(item.request->input, stream,
                                                       &queue == &queues_[GpuSequence::ordinary]));
        } catch (const std::exception&) {
          item.error = std::current_exception();
        }
      }
      if (!jobs.empty()) queue_passes(jobs, stream);
      stream.synchronize();
    } catch (const std::exception&) {
      for (BatchItem& item : items) item.error = std::current_exception();
      // What was queued must end before its buffers are reused. The error is already known.
      static_cast<void>(cudaStreamSynchronize(stream.get()));
    }
    for (BatchItem& item : items) conclude(item);
  }
}

void Service::conclude(BatchItem& item) {
  ServedStream& client = *item.client;
  std::optional<AccessUnit> unit;
  try {
    if (!item.error) unit = client.sequence.collect();
  } catch (const std::exception&) {
    item.error = std::current_exception();
  }
  if (item.error) {
    client.sequence.abandon();
    unit.emplace();
  }
  if (unit) {
    const Submission request = std::move(*item.request);
    request.done(std::move(*unit), item.error);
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
