# What the farm builds; /usr/share/doc/kernelfarm/docs/configuration.md has every key. After a change:
#   systemctl reload kernelfarm-coordinator

tracks:
  example:
    repository: https://git.example.org/render/kernels.git
    branch: main
    sdks: {hip: 5.2.21153}
    artifacts: ["**/*.fatbin"]

sdks:
  - name: hip
    version: 5.2.21153
    platform: linux-amd64
    path: /usr
