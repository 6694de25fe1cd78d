function Get-FarmSdk {
    <#
    .SYNOPSIS
    Lists the SDKs.
    .DESCRIPTION
    Each has the environments that it is released to, and its state on each worker.
    .EXAMPLE
    (Get-FarmSdk hip 5.7.31921).Workers
    #>
    [CmdletBinding()]
    [OutputType('KernelFarm.Sdk')]
    param(
        # Only the SDKs of this name. Wildcards work.
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [string] $Name = '*',

        # Only this version. Wildcards work.
        [Parameter(Position = 1, ValueFromPipelineByPropertyName)] [string] $Version = '*'
    )
    process {
        try {
            (Invoke-FarmApi GET sdks).Sdks | Where-Object { $_.Name -like $Name -and $_.Version -like $Version } | Add-FarmType Sdk
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
