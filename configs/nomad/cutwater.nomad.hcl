# Shares one config's cameras among several instances, on clients that have the cutwater package
# and the raw_exec driver.
#
#   nomad var put -force nomad/jobs/cutwater config=@cutwater.yaml    # again, to reload
#   nomad job run -var shards=4 cutwater.nomad.hcl
#
# The instances listen on their clients' addresses, so the config needs `auth`.

variable "shards" {
  description = "How many instances. Change it here: `nomad job scale` would not tell them."
  default     = 2
}

variable "memory" {
  description = "MiB for each instance."
  default     = 4096
}

variable "cpu" {
  description = "MHz for each instance."
  default     = 8000
}

variable "program" {
  default = "/usr/bin/cutwater"
}

variable "user" {
  default = "cutwater"
}

job "cutwater" {
  group "shard" {
    count = var.shards

    # All at once: instances that disagree on their number would run some cameras twice.
    update {
      max_parallel = 0
    }

    # For the same reason, a client that is cut off gives up the cameras that others take over.
    disconnect {
      stop_on_client_after = "30s"
    }

    # After that many failures the instance moves to another client.
    restart {
      attempts = 5
      interval = "5m"
      delay    = "2s"
    }

    network {
      port "http" {}
      port "rtsp" {}
    }

    service {
      provider = "nomad"
      name     = "cutwater"
      port     = "http"

      # With `http.tls`, add protocol = "https".
      check {
        type     = "http"
        path     = "/healthz"
        interval = "5s"
        timeout  = "3s"

        check_restart {
          limit = 3
          grace = "1m"
        }
      }
    }

    service {
      provider = "nomad"
      name     = "cutwater-rtsp"
      port     = "rtsp"
    }

    task "cutwater" {
      driver       = "raw_exec"
      user         = var.user
      kill_timeout = "10s"

      config {
        command = var.program
        args = [
          "run",
          "--config", "${NOMAD_SECRETS_DIR}/cutwater.yaml",
          "--shard", "auto/${var.shards}",
          "--http-listen", "${NOMAD_ADDR_http}",
          "--rtsp-listen", "${NOMAD_ADDR_rtsp}",
        ]
      }

      template {
        data          = "{{ with nomadVar \"nomad/jobs/cutwater\" }}{{ .config }}{{ end }}"
        destination   = "secrets/cutwater.yaml"
        change_mode   = "signal"
        change_signal = "SIGHUP"
      }

      env {
        XDG_CACHE_HOME  = "${NOMAD_TASK_DIR}"
        CUDA_CACHE_PATH = "${NOMAD_TASK_DIR}/cuda"
      }

      resources {
        cpu    = var.cpu
        memory = var.memory
      }
    }
  }
}
