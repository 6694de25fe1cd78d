function Undo-FarmRollout {
    <#
    .SYNOPSIS
    Rolls a rollout back.
    .DESCRIPTION
    Withdraws its SDKs from the environments that it released them to.
    .EXAMPLE
    Get-FarmRollout 3 | Undo-FarmRollout
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('KernelFarm.Rollout')]
    param(
        # The rollout, or its number.
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [Alias('RolloutId')] [ValidateNotNull()] $Id
    )
    process {
        try {
            foreach ($number in @($Id).ForEach({ Get-FarmId $_ Rollout })) {
                if ($PSCmdlet.ShouldProcess("rollout $number", 'Roll back')) {
                    Invoke-FarmApi POST "rollouts/$number/rollback" -As Rollout
                }
            }
        } catch {
            $PSCmdlet.WriteError($_)
        }
    }
}
