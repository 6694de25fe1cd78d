function Stop-FarmJob {
    <#
    .SYNOPSIS
    Cancels a job.
    .DESCRIPTION
    A queued job is cancelled at once, and a running one when its worker has ended it. A finished
    one is unchanged.
    .EXAMPLE
    Get-FarmJob -State queued | Stop-FarmJob
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Job')]
    param(
        # The job, or its number.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('JobId')] [ValidateNotNull()] $Id
    )
    process {
        try {
            foreach ($number in @($Id).ForEach({ Get-FarmId $_ Job })) {
                if ($PSCmdlet.ShouldProcess("job $number", 'Cancel')) {
                    Invoke-FarmApi POST "jobs/$number/cancel" -As Job
                }
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
