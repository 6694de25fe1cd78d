function Restart-FarmJob {
    <#
    .SYNOPSIS
    Builds a finished job's commit again.
    .DESCRIPTION
    Gives the new job, whose RetryOf is the old one.
    .EXAMPLE
    Restart-FarmJob 17 | Wait-FarmJob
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
                if ($PSCmdlet.ShouldProcess("job $number", 'Build again')) {
                    Invoke-FarmApi POST "jobs/$number/retry" -As Job
                }
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
