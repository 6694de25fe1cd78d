# One bar for all the workers, which names those that are still at it.
function Write-FarmWorkerProgress([string] $Activity, [object[]] $Workers) {
    $busy = $Workers.Where({ $_.State -in 'pending', 'installing', 'running' })
    if (-not $busy) { return }
    $status = $busy.ForEach({ "$($_.Worker): $($_.State)" }) -join ', '
    Write-Progress -Activity $Activity -Status $status -PercentComplete (100 - 100 * $busy.Count / $Workers.Count)
}
