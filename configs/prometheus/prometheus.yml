# A whole config for Prometheus. To add cutwater to your own, copy the job and the rule file.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: cutwater # The alerts and the dashboard look for this name.
    # One target for each instance. Under `auth: none`, a host name must be in its `http.hosts`.
    static_configs:
      - targets: ["127.0.0.1:9780"]
    # With `auth.metrics` in cutwater's config:
    # basic_auth: {username: prometheus, password_file: /etc/prometheus/cutwater-password}
    # With `http.tls`:
    # scheme: https
