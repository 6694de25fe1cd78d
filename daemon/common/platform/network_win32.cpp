#include <windows.h>

// It needs the types of windows.h.
#include <wincrypt.h>

#include "kernelfarm/platform/network.hpp"

namespace kernelfarm::platform {

std::size_t raise_descriptor_limit() {
  constexpr std::size_t handles_of_a_process = std::size_t{1} << 24U;
  return handles_of_a_process;
}

std::vector<std::string> native_root_certificates() {
  std::vector<std::string> roots;
  HCERTSTORE store = ::CertOpenSystemStoreW(0, L"ROOT");
  if (store == nullptr) return roots;
  for (PCCERT_CONTEXT root = ::CertEnumCertificatesInStore(store, nullptr); root != nullptr;
       root = ::CertEnumCertificatesInStore(store, root)) {
    roots.emplace_back(reinterpret_cast<const char*>(root->pbCertEncoded), root->cbCertEncoded);
  }
  ::CertCloseStore(store, 0);
  return roots;
}

}  // namespace kernelfarm::platform
