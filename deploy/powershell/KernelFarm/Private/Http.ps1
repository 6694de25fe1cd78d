# Waits in slices, so that Ctrl-C works and a transfer can show its progress.
function Wait-FarmTask([Threading.Tasks.Task] $Task, [scriptblock] $Meanwhile) {
    while ([Threading.Tasks.Task]::WaitAny(@($Task), 200) -lt 0) {
        if ($Meanwhile) { & $Meanwhile }
    }
    $Task.GetAwaiter().GetResult()
}

# One exchange with one coordinator. The caller disposes of the response.
function Send-FarmMessage($Endpoint, [string] $Method, [string] $Route, $Body, [switch] $Streamed) {
    $request = [Net.Http.HttpRequestMessage]::new($Method, "$($Endpoint.Url)/api/v1/$Route")
    $cancellation = [Threading.CancellationTokenSource]::new()
    $showProgress = $null
    try {
        if ($Body -is [IO.FileInfo]) {
            $upload = $Body.OpenRead()
            $request.Content = [Net.Http.StreamContent]::new($upload, 1MB)
            $showProgress = {
                $percent = 100 * $upload.Position / [Math]::Max([long] 1, $upload.Length)
                Write-Progress -Activity 'Uploading' -Status $Body.Name -PercentComplete $percent
            }
        } else {
            $cancellation.CancelAfter([timespan]::FromMinutes(2))
            if ($Body) {
                $json = ConvertTo-Json $Body -Depth 16 -Compress
                $request.Content = [Net.Http.StringContent]::new($json, [Text.Encoding]::UTF8, 'application/json')
            }
        }
        Write-Verbose "$Method $($request.RequestUri)"
        [Net.Http.HttpCompletionOption] $until = $Streamed ? 'ResponseHeadersRead' : 'ResponseContentRead'
        $sending = $Endpoint.Client.SendAsync($request, $until, $cancellation.Token)
        Wait-FarmTask $sending $showProgress
    } finally {
        $cancellation.Cancel()
        $request.Dispose()
    }
}

# The first coordinator's successful response. A POST that may have arrived is not sent again.
function Send-FarmRequest([string] $Method, [string] $Route, $Body, [switch] $Streamed, $Connection = (Get-FarmConnection)) {
    foreach ($endpoint in $Connection.Endpoints) {
        try {
            $response = Send-FarmMessage $endpoint $Method $Route $Body -Streamed:$Streamed
        } catch [Net.Http.HttpRequestException], [OperationCanceledException] {
            $cause = $_.Exception.GetBaseException()
            $isTls = $cause -is [Security.Authentication.AuthenticationException]
            $hint = $isTls ? 'check -TlsCa and -TlsFingerprint of Connect-Farm' : 'check the URL, and that the coordinator runs'
            $failure = New-FarmError 'unreachable' "Cannot reach $($endpoint.Url): $($cause.Message)" $hint $endpoint.Url
            $neverSent = $isTls -or ($cause -is [Net.Sockets.SocketException] -and
                $cause.SocketErrorCode -in 'ConnectionRefused', 'HostNotFound', 'HostUnreachable', 'NetworkUnreachable')
            if ($Method -eq 'POST' -and -not $neverSent) { break }
            continue
        }
        if ($response.IsSuccessStatusCode) { return $response }
        $text = Wait-FarmTask $response.Content.ReadAsStringAsync()
        $response.Dispose()
        throw (ConvertTo-FarmError $response.StatusCode $text "$($endpoint.Url)/api/v1/$Route")
    }
    throw $failure
}

# A route's JSON reply, as an object of the type KernelFarm.$As.
function Invoke-FarmApi([string] $Method, [string] $Route, $Body, [string] $As) {
    $response = Send-FarmRequest $Method $Route $Body
    try {
        $reply = ConvertFrom-FarmJson (Wait-FarmTask $response.Content.ReadAsStringAsync())
    } finally {
        $response.Dispose()
    }
    $As ? ($reply | Add-FarmType $As) : $reply
}

# Repeats a read while the coordinator is away, as it is during a restart.
function Invoke-FarmPatiently([scriptblock] $Read, [datetime] $Deadline = [datetime]::MaxValue) {
    $giveUp = [datetime]::UtcNow.AddMinutes(5)
    while ($true) {
        try {
            return & $Read
        } catch {
            $now = [datetime]::UtcNow
            if ($_.CategoryInfo.Category -ne 'ConnectionError' -or $now -gt $giveUp -or $now -gt $Deadline) { throw }
            Write-Verbose "$_"
            Start-Sleep -Seconds 1
        }
    }
}

# Reads a route until $Until holds for its reply, which it returns. $Show sees every reply.
function Wait-FarmResource([string] $Route, [string] $As, [scriptblock] $Until, [scriptblock] $Show, [int] $TimeoutSeconds) {
    $deadline = $TimeoutSeconds ? [datetime]::UtcNow.AddSeconds($TimeoutSeconds) : [datetime]::MaxValue
    try {
        $resource = Invoke-FarmApi GET $Route -As $As
        while ($true) {
            & $Show $resource
            if (& $Until $resource) { return $resource }
            if ([datetime]::UtcNow -gt $deadline) {
                throw (New-FarmError 'timed-out' "$As $($resource.Id) has not finished after $TimeoutSeconds s" `
                        'it goes on, so wait again or stop it' $resource)
            }
            $resource = Invoke-FarmPatiently { Invoke-FarmApi GET "${Route}?wait=1" -As $As } $deadline
        }
    } finally {
        Write-Progress -Activity $As -Completed
    }
}
