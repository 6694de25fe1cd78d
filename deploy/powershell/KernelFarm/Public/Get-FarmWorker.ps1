function Get-FarmWorker {
    <#
    .SYNOPSIS
    Lists the workers.
    .DESCRIPTION
    Gives every worker that has enrolled, online or not.
    .EXAMPLE
    Get-FarmWorker '*-windows-*' -ServiceEnvId PROD | Where-Object Online
    #>
    [CmdletBinding()]
    [OutputType('KernelFarm.Worker')]
    param(
        # A glob on the workers' names.
        [Parameter(Position = 0, ValueFromPipeline)] [Alias('Name')] [ValidateNotNullOrEmpty()] [string] $MachinePattern = '*',

        # Only the workers of this environment.
        [ValidateNotNullOrEmpty()] [string] $ServiceEnvId
    )
    process {
        try {
            (Invoke-FarmApi GET workers).Workers |
                Where-Object { $_.Name -like $MachinePattern -and (-not $ServiceEnvId -or $_.ServiceEnvId -ceq $ServiceEnvId) } |
                Add-FarmType Worker
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
