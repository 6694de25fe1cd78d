function Get-FarmHeader([Net.Http.HttpResponseMessage] $Response, [string] $Name) {
    @($Response.Headers.GetValues($Name))[0]
}

# Gives a response's whole lines. $Log keeps the offset, and what is left of a line or a character.
function Read-FarmLogLines([Net.Http.HttpResponseMessage] $Response, [hashtable] $Log) {
    $stream = $Response.Content.ReadAsStream()
    $bytes = [byte[]]::new(64KB)
    $characters = [char[]]::new(64KB + 4)
    while ($count = Read-FarmBytes $stream $bytes) {
        $Log.Offset += $count
        $length = $Log.Decoder.GetChars($bytes, 0, $count, $characters, 0)
        $lines = ($Log.Rest + [string]::new($characters, 0, $length)) -split '\r?\n'
        $Log.Rest = $lines[-1]
        if ($lines.Count -gt 1) { $lines[0..($lines.Count - 2)] }
    }
}

# Gives the lines of an attempt's log. Attempt 0 is whichever is the current one.
function Read-FarmLog([long] $JobId, [int] $Attempt, [long] $Offset, [bool] $Follow) {
    $log = @{ Offset = $Offset; Rest = ''; Decoder = [Text.Encoding]::UTF8.GetDecoder() }
    $reading = $null
    do {
        $route = "jobs/$JobId/log?offset=$($log.Offset)$($Attempt ? "&attempt=$Attempt" : '')"
        $before = $log.Offset
        $response = $null -eq $reading ? (Send-FarmRequest GET $route -Streamed) :
            (Invoke-FarmPatiently { Send-FarmRequest GET "$route&wait=10" -Streamed })
        try {
            $current = [int] (Get-FarmHeader $response X-Attempt)
            $more = $Follow -and (Get-FarmHeader $response X-Job-State) -in 'queued', 'running'
            if ($reading -and $current -ne $reading) {
                if ($log.Rest) { $log.Rest }
                $log.Offset, $log.Rest, $more = 0, '', $true
            } else {
                Read-FarmLogLines $response $log
            }
            $reading = $current
        } catch {
            if ($_.CategoryInfo.Category -ne 'ConnectionError' -or (-not $Follow -and $log.Offset -eq $before)) { throw }
            $reading, $more = $current, $true
        } finally {
            $response.Dispose()
        }
    } while ($more)
    if ($log.Rest) { $log.Rest }
}
