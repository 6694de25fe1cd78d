function Get-FarmArtifact {
    <#
    .SYNOPSIS
    Lists a job's artifacts.
    .DESCRIPTION
    Each has its Path below the build folder, its Size and its Sha256. Pipe them to
    Save-FarmArtifact.
    .EXAMPLE
    Get-FarmArtifact 17 '*.cubin'
    #>
    [CmdletBinding()]
    [OutputType('KernelFarm.Artifact')]
    param(
        # The job, or its number.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('JobId')] [ValidateNotNull()] $Id,

        # Only the artifacts whose paths match these wildcards.
        [Parameter(Position = 1)] [string] $Path = '*'
    )
    process {
        try {
            $job = Invoke-FarmApi GET "jobs/$(Get-FarmId $Id Job)"
            $job.Artifacts | Where-Object Path -Like $Path | Add-Member JobId $job.Id -PassThru | Add-FarmType Artifact
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
