function Suspend-FarmWorker {
    <#
    .SYNOPSIS
    Drains workers: they finish their jobs, and get no new one.
    .DESCRIPTION
    They stay drained until Resume-FarmWorker. A pattern that matches nobody is an error.
    .EXAMPLE
    Suspend-FarmWorker '*-windows-*' -ServiceEnvId PROD -Wait
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Worker')]
    param(
        # A glob on the workers' names.
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [Alias('Name')] [string] $MachinePattern,

        # Only the workers of this environment.
        [ValidateNotNullOrEmpty()] [string] $ServiceEnvId,

        # Returns once none of them has a job.
        [switch] $Wait
    )
    process {
        try {
            if (-not $PSCmdlet.ShouldProcess($MachinePattern, 'Drain workers')) { return }
            $selection = @{ pattern = $MachinePattern } + (ConvertTo-FarmFields $PSBoundParameters ServiceEnvId)
            $workers = (Invoke-FarmApi POST workers/drain $selection).Workers
            while ($Wait -and ($busy = $workers.Where({ $_.JobId }))) {
                Write-Progress -Activity 'Draining' -Status "Waiting for $($busy.Name -join ', ')"
                Start-Sleep -Seconds 1
                $names = $workers.Name
                $workers = (Invoke-FarmPatiently { Invoke-FarmApi GET workers }).Workers.Where({ $_.Name -cin $names })
            }
            Write-Progress -Activity 'Draining' -Completed
            $workers | Add-FarmType Worker
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
