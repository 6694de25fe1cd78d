function Get-FarmRollout {
    <#
    .SYNOPSIS
    Gets one rollout, or lists them.
    .DESCRIPTION
    A rollout's Stages say how far it is. After a failed canary, its Summary says why.
    .EXAMPLE
    (Get-FarmRollout 3).Summary.Errors
    .EXAMPLE
    Get-FarmRollout | Where-Object State -EQ awaiting-approval
    #>
    [CmdletBinding()]
    [OutputType('KernelFarm.Rollout')]
    param(
        # The rollout, or its number.
        [Parameter(Position = 0, ValueFromPipeline)] [Alias('RolloutId')] [ValidateNotNull()] $Id
    )
    process {
        try {
            if ($null -ne $Id) { return Invoke-FarmApi GET "rollouts/$(Get-FarmId $Id Rollout)" -As Rollout }
            (Invoke-FarmApi GET rollouts).Rollouts | Add-FarmType Rollout
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
