// The shipped scrape config, rules and dashboard, in a real Prometheus that watches the daemon.

#include <algorithm>
#include <regex>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {
namespace {

using nlohmann::json;

/// Owns a Prometheus on the shipped config, with its port, login and pace changed.
class Prometheus {
 public:
  explicit Prometheus(const RunningDaemon& daemon)
      : server_({"prometheus", "--config.file", write_config(daemon), "--storage.tsdb.path",
                 folder_ / "data", "--web.listen-address", address_}) {}

  /// Whether the query gives a number, now or soon.
  testing::AssertionResult finds(const std::string& query) const {
    if (wait_until([&] { return has_number(ask(query)); })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << query << " gave " << ask(query);
  }

  /// The reply's list of series, or else what went wrong.
  json ask(const std::string& query) const {
    const Finished reply =
        run({"promtool", "query", "instant", "--format=json", "http://" + address_, query});
    return reply.status == 0 ? json::parse(reply.output) : json(reply.errors + server_.errors());
  }

 private:
  static bool has_number(const json& reply) {
    return reply.is_array() && std::ranges::any_of(reply, [](const json& series) {
             return series["value"][1] != "NaN";
           });
  }

  std::string write_config(const RunningDaemon& daemon) const {
    std::string text = read_file(project_file("configs/prometheus/prometheus.yml"));
    text = replaced(text, "9780", std::to_string(daemon.http_port));
    text = replaced(text, "15s", "1s");
    text = replaced(text, "# basic_auth", "basic_auth");
    text = replaced(text, "/etc/prometheus/", "");
    folder_.write("cutwater-password", "scrape\n");
    std::filesystem::copy(project_file("configs/prometheus/alerts.yml"), folder_.path());
    return folder_.write("prometheus.yml", text);
  }

  TempFolder folder_;
  std::string address_ = fmt::format("127.0.0.1:{}", free_port());
  Subprocess server_;
};

/// Fills in Grafana's variables as for "All", and turns a variable's own query into PromQL.
std::string as_grafana_sends(std::string query) {
  query = std::regex_replace(query, std::regex(R"(\$(instance|camera))"), ".*");
  query = std::regex_replace(query, std::regex(R"(\$__(range|rate_interval))"), "5m");
  return std::regex_replace(query, std::regex(R"(label_values\((.*), (\w+)\))"),
                            "count by ($2) ($1)");
}

std::set<std::string> metrics_named_in(const std::string& text) {
  const std::regex name(R"(cutwater_\w+)");
  return {std::sregex_token_iterator(text.begin(), text.end(), name), {}};
}

/// Without a GPU, such a query must be valid and empty, and name only metrics that exist.
void expect_nothing_without_a_gpu(const Prometheus& prometheus, const std::string& query) {
  EXPECT_EQ(prometheus.ask(query), json::array()) << query;
  const std::string program = read_file(CUTWATER_PROGRAM);
  for (const std::string& name : metrics_named_in(query)) {
    EXPECT_NE(program.find(name + '\0'), std::string::npos) << name;
  }
}

class Monitoring : public testing::Test {
 protected:
  TestCamera camera{Clip::make({.size = {160, 120}, .frame_rate = 10})};
  RunningDaemon daemon{fmt::format(R"(
auth: {{user: viewer, password: look, metrics: {{user: prometheus, password: scrape}}}}
events: {{file: events.jsonl}}
cameras:
  lobby: {{source: '{}', stages: [graphcut], outputs: [record: {{dir: clips}}]}})",
                                   camera.url())};
  Prometheus prometheus{daemon};
};

TEST_F(Monitoring, EveryQueryOfTheDashboardReturnsData) {
  ASSERT_TRUE(prometheus.finds("cutwater_camera_info"));
  const bool has_gpu = !prometheus.ask(R"(cutwater_camera_info{device!="cpu"})").empty();
  const json dashboard = json::parse(read_file(project_file("configs/grafana/cutwater.json")));

  std::vector<std::string> queries;
  for (const json& variable : dashboard["templating"]["list"]) {
    if (variable["type"] == "query") queries.push_back(as_grafana_sends(variable["query"]));
  }
  for (const json& panel : dashboard["panels"]) {
    const bool needs_gpu = panel["title"].get<std::string>().starts_with("GPU");
    for (const json& target : panel.value("targets", json::array())) {
      const std::string query = as_grafana_sends(target["expr"]);
      if (needs_gpu && !has_gpu) {
        expect_nothing_without_a_gpu(prometheus, query);
      } else {
        queries.push_back(query);
      }
    }
  }
  EXPECT_GT(queries.size(), 30U);
  for (const std::string& query : queries) ASSERT_TRUE(prometheus.finds(query));
}

TEST_F(Monitoring, TheAlertsReadMetricsThatExistAndSeeRealOutages) {
  const auto names = metrics_named_in(read_file(project_file("configs/prometheus/alerts.yml")));
  EXPECT_GT(names.size(), 5U);
  for (const std::string& name : names) ASSERT_TRUE(prometheus.finds(name));

  ASSERT_TRUE(prometheus.finds("cutwater_camera_up == 1 unless on () ALERTS{severity='critical'}"));
  camera.stop();
  EXPECT_TRUE(prometheus.finds("ALERTS{alertname='CutwaterCameraDown', camera='lobby'}"));
  daemon.folder.write("config.yaml", "cameras: none");
  daemon.process.signal(SIGHUP);
  EXPECT_TRUE(prometheus.finds("ALERTS{alertname='CutwaterReloadFailed'}"));
  ASSERT_EQ(daemon.stop(), 0);
  EXPECT_TRUE(prometheus.finds("ALERTS{alertname='CutwaterInstanceDown'}"));
}

}  // namespace
}  // namespace cutwater::test
