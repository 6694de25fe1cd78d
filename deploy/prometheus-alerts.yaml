# Example alerts for a farm that Prometheus scrapes as the job `kernelfarm`. See docs/metrics.md.
groups:
  - name: kernelfarm
    rules:
      - alert: KernelfarmDown
        expr: up{job="kernelfarm"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The coordinator at {{ $labels.instance }} cannot be scraped.
          description: Check its service, and that the scrape's token has not expired.

      - alert: KernelfarmQueueStuck
        expr: kernelfarm_queue_oldest_seconds > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job in {{ $labels.environment }} has waited {{ $value | humanizeDuration }}.
          description: The dashboard's overview says what each queued job waits for.

      - alert: KernelfarmNoUsableWorker
        expr: sum without (state) (kernelfarm_workers{state=~"idle|busy"}) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.platform }} worker in {{ $labels.environment }} takes jobs.
          description: Run `kernelfarm workers list` to see why.

      - alert: KernelfarmWorkerUnfit
        expr: kernelfarm_workers{state=~"quarantined|declining"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Workers in {{ $labels.environment }} are {{ $labels.state }}.
          description: The dashboard's page of workers gives each one's reason.

      - alert: KernelfarmAttemptsErroring
        expr: increase(kernelfarm_attempts_total{state="errored"}[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: Attempts keep ending through the farm's own fault.
          description: Each job's page gives the reasons of its attempts.

      - alert: KernelfarmSdkInstallFailed
        expr: increase(kernelfarm_sdk_installs_total{state="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: A worker could not install a pushed SDK.
          description: The dashboard's page of SDKs names the worker and the cause.

      # The second half catches a series whose very first sample holds the difference.
      - alert: KernelfarmCacheAuditDiffered
        expr: >-
          increase(kernelfarm_cache_results_total{result="differed"}[1h]) > 0
          or (kernelfarm_cache_results_total{result="differed"} > 0
              unless kernelfarm_cache_results_total{result="differed"} offset 1h)
        labels: {severity: critical}
        annotations:
          summary: A cached compile of {{ $labels.track }} came out otherwise when compiled again.
          description: The job's log names the output. Submit with --no-cache until you know why.

      - alert: KernelfarmConfigurationsDiffer
        expr: max without (instance) (kernelfarm_differing_sections) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The coordinators' configurations differ.
          description: Run `kernelfarm coordinators` to see in which sections.
