function Resolve-FarmPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Split-FarmList([string[]] $Items) {
    ($Items -split ',').Trim() | Where-Object { $_ }
}

function ConvertTo-FarmUri([string] $Url, [bool] $AllowPlainHttp) {
    $uri = $Url -as [uri]
    if (-not $uri -or -not $uri.IsAbsoluteUri -or $uri.Scheme -notin 'http', 'https') {
        throw (New-FarmError 'invalid-input' "'$Url' is not a coordinator's URL" 'write it as https://HOST:PORT' $Url)
    }
    if ($uri.Scheme -eq 'http' -and -not $uri.IsLoopback -and -not $AllowPlainHttp) {
        throw (New-FarmError 'invalid-input' "Plain HTTP would show the token to the network on its way to $Url" `
                'use https://, Connect-Farm -AllowPlainHttp, or KERNELFARM_ALLOW_PLAIN_HTTP=1' $Url)
    }
    $uri
}

# A chain policy that trusts only the authorities in a PEM file.
function New-FarmChainPolicy([string] $File) {
    $policy = [Security.Cryptography.X509Certificates.X509ChainPolicy]@{
        TrustMode      = 'CustomRootTrust'
        RevocationMode = 'NoCheck'
    }
    $policy.CustomTrustStore.ImportFromPemFile((Resolve-FarmPath $File))
    if (-not $policy.CustomTrustStore.Count) {
        throw (New-FarmError 'invalid-input' "$File holds no certificate" 'give a PEM file' $File)
    }
    $policy
}

function New-FarmPinCheck([string[]] $Fingerprint, [bool] $NeedsAuthority) {
    $pins = @(Split-FarmList $Fingerprint).Replace(':', '').ToUpperInvariant()
    if (@($pins) -notmatch '^[0-9A-F]{64}$') {
        throw (New-FarmError 'invalid-input' "'$Fingerprint' is not a SHA-256 fingerprint" 'give 64 hex digits')
    }
    if (-not ('KernelFarm.PinnedCertificates' -as [type])) {
        Add-Type -LiteralPath "$PSScriptRoot/PinnedCertificates.cs" -ErrorAction Stop
    }
    [KernelFarm.PinnedCertificates]::Check($pins, $NeedsAuthority)
}

function New-FarmClient([uri] $Uri, [string] $Token, [string] $TlsCa, [string[]] $TlsFingerprint) {
    $handler = [Net.Http.SocketsHttpHandler]@{
        AllowAutoRedirect = $false
        UseProxy          = -not $Uri.IsLoopback
        ConnectTimeout    = [timespan]::FromSeconds(30)
    }
    if ($TlsCa) { $handler.SslOptions.CertificateChainPolicy = New-FarmChainPolicy $TlsCa }
    if ($TlsFingerprint) {
        $handler.SslOptions.RemoteCertificateValidationCallback = New-FarmPinCheck $TlsFingerprint ([bool] $TlsCa)
    }
    $client = [Net.Http.HttpClient]::new($handler)
    $client.Timeout = [Threading.Timeout]::InfiniteTimeSpan
    $client.DefaultRequestHeaders.Authorization = [Net.Http.Headers.AuthenticationHeaderValue]::new('Bearer', $Token)
    $client
}

# Each setting that is not given comes from the variable that the command line reads.
function New-FarmConnection {
    param(
        [string[]] $Coordinator = ($env:KERNELFARM_URL ? $env:KERNELFARM_URL : 'http://127.0.0.1:8470'),
        [string] $Token = $env:KERNELFARM_TOKEN,
        [string] $TlsCa = $env:KERNELFARM_TLS_CA,
        [string[]] $TlsFingerprint = $env:KERNELFARM_TLS_FINGERPRINT,
        [bool] $AllowPlainHttp = ($env:KERNELFARM_ALLOW_PLAIN_HTTP -in '1', 'true', 'yes', 'on')
    )
    if ($Token.Trim() -notmatch '^[!-~]+$') {
        throw (New-FarmError 'unauthorized' 'There is no token, or it is not one word' `
                'set KERNELFARM_TOKEN, or run Connect-Farm -TokenFile FILE')
    }
    $endpoints = foreach ($url in Split-FarmList $Coordinator) {
        $uri = ConvertTo-FarmUri $url $AllowPlainHttp
        @{ Url = $uri.AbsoluteUri.TrimEnd('/'); Client = New-FarmClient $uri $Token.Trim() $TlsCa $TlsFingerprint }
    }
    if (-not $endpoints) { throw (New-FarmError 'invalid-input' 'No coordinator is named' 'give its URL') }
    @{ Endpoints = @($endpoints); Current = 0; HasAnswered = $false; Environment = $null }
}

# Connect-Farm's connection, else one that is made anew whenever the variables change.
function Get-FarmConnection {
    $environment = "$(Get-ChildItem Env:KERNELFARM_* | ForEach-Object { $_.Name, $_.Value })"
    if (-not $script:Connection -or $script:Connection.Environment -cnotin $null, $environment) {
        $script:Connection = New-FarmConnection
        $script:Connection.Environment = $environment
    }
    $script:Connection
}
