function Get-FarmJobLog {
    <#
    .SYNOPSIS
    Gets a job's log, line by line.
    .DESCRIPTION
    The log is what the tools wrote, between the farm's own step lines.
    .EXAMPLE
    Get-FarmJobLog 17 | Select-String 'error:'
    .EXAMPLE
    Submit-FarmJob -TrackId vexp | Get-FarmJobLog -Follow
    #>
    [CmdletBinding()]
    [OutputType([string])]
    param(
        # The job, or its number.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('JobId')] [ValidateNotNull()] $Id,

        # This attempt, not the current one.
        [ValidateRange(1, [int]::MaxValue)] [int] $Attempt,

        # The byte to start at.
        [ValidateRange(0, [long]::MaxValue)] [long] $Offset,

        # Goes on until the job has finished, through any further attempts.
        [switch] $Follow
    )
    process {
        try {
            Read-FarmLog (Get-FarmId $Id Job) $Attempt $Offset $Follow
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
