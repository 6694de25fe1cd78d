function Resume-FarmWorker {
    <#
    .SYNOPSIS
    Gives drained or quarantined workers jobs again.
    .DESCRIPTION
    A pattern that matches nobody is an error.
    .EXAMPLE
    Get-FarmWorker | Where-Object Drained | Resume-FarmWorker
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Worker')]
    param(
        # A glob on the workers' names.
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [Alias('Name')] [string] $MachinePattern,

        # Only the workers of this environment.
        [ValidateNotNullOrEmpty()] [string] $ServiceEnvId
    )
    process {
        try {
            if (-not $PSCmdlet.ShouldProcess($MachinePattern, 'Resume workers')) { return }
            $selection = @{ pattern = $MachinePattern } + (ConvertTo-FarmFields $PSBoundParameters ServiceEnvId)
            (Invoke-FarmApi POST workers/resume $selection).Workers | Add-FarmType Worker
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
