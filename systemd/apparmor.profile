# Ubuntu 24.04 grants user namespaces only to programs whose profile asks for them. bubblewrap
# inherits this one from kernelfarm. It restricts nothing.

abi <abi/4.0>,

profile kernelfarm /usr/bin/kernelfarm flags=(unconfined) {
  userns,

  include if exists <local/kernelfarm>
}
