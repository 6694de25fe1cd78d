function Connect-Farm {
    <#
    .SYNOPSIS
    Chooses the farm for the rest of the session.
    .DESCRIPTION
    Checks that the coordinator accepts the token. What is not given comes from KERNELFARM_URL,
    KERNELFARM_TOKEN, KERNELFARM_TLS_CA, KERNELFARM_TLS_FINGERPRINT and KERNELFARM_ALLOW_PLAIN_HTTP.
    With those set, no cmdlet needs Connect-Farm. A failure keeps the earlier connection.
    .EXAMPLE
    Connect-Farm https://farm.example.org:8470 -TokenFile ./admin.token -TlsCa ./ca.pem
    #>
    [CmdletBinding(DefaultParameterSetName = 'Token')]
    param(
        # The coordinator's URL. Of several, one is used until it fails.
        [Parameter(Position = 0)] [Alias('Url')] [ValidateNotNullOrEmpty()] [string[]] $Coordinator,

        # The token, as text or as a secure string.
        [Parameter(ParameterSetName = 'Token', Position = 1)] [ValidateNotNullOrEmpty()] $Token,

        # A file that holds the token.
        [Parameter(ParameterSetName = 'File', Mandatory)] [string] $TokenFile,

        # A PEM file with the only authorities to trust.
        [ValidateNotNullOrEmpty()] [string] $TlsCa,

        # The SHA-256 fingerprints of the only certificates to trust.
        [ValidateNotNullOrEmpty()] [string[]] $TlsFingerprint,

        # Allows http:// to another machine, which shows the token to the network.
        [switch] $AllowPlainHttp
    )
    try {
        $settings = @{}
        foreach ($name in $PSBoundParameters.Keys -match '^(Coordinator|Token|Tls.*|AllowPlainHttp)$') {
            $settings[$name] = $PSBoundParameters[$name]
        }
        if ($TokenFile) { $settings.Token = [IO.File]::ReadAllText((Resolve-FarmPath $TokenFile)) }
        if ($Token -is [securestring]) { $settings.Token = ConvertFrom-SecureString $Token -AsPlainText }
        $candidate = New-FarmConnection @settings
        try {
            (Send-FarmRequest GET 'jobs?limit=1' -Connection $candidate).Dispose()
        } catch {
            # A token without the scope `read` is still a token.
            if ($_.CategoryInfo.Category -ne 'PermissionDenied') { throw }
        }
        $script:Connection = $candidate
    } catch {
        $PSCmdlet.ThrowTerminatingError($_)
    }
}
