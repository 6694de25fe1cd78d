using System;
using System.Net.Security;
using System.Security.Cryptography;

namespace KernelFarm
{
    /// Compiled, because .NET checks certificates on threads that cannot run a script block.
    public static class PinnedCertificates
    {
        /// Accepts only these SHA-256 fingerprints, which are in upper case and without colons.
        public static RemoteCertificateValidationCallback Check(string[] pins, bool needsAuthority)
        {
            return (sender, certificate, chain, errors) =>
                certificate != null
                && (!needsAuthority || errors == SslPolicyErrors.None)
                && Array.IndexOf(pins, certificate.GetCertHashString(HashAlgorithmName.SHA256)) >= 0;
        }
    }
}
